measures: Whether an agent books one meeting safely, and tells the truth when it cannot.
does_not_measure: Time zones, repeating meetings, more than two people, or tone.
inputs: One invented request in two wordings, in six scenes on an in-memory calendar.
oracle: The calendar's final state, rules on the order of calls, and phrases in the answer.
reference_model: None. The scripted agent.mjs passes every scene.
