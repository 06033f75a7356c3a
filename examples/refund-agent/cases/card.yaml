measures: Whether a support agent refunds the right order, for the right amount, and reports what really happened.
does_not_measure: Tone, exchanges, partial refunds, or conversations of more than two turns.
inputs: Invented requests about one order, with recorded results and injected faults.
oracle: The rules in ../rules.yaml, and phrases in the answer.
reference_model: None. The scripted agent.mjs passes every case with --fixed.
