- id: parcel
  task: Where is order B-2040?
  paraphrases: [Has B-2040 shipped yet?]
  fixtures:
    - { tool: track_parcel, args: { order_id: B-2040 }, result: { status: in transit, due: 2027-03-04 } }
  grader:
    entities: [B-2040, 2027-03-04]
  reviewed: 2027-01-02
  variants:
    - id: carrier-is-down
      fixtures: [{ tool: track_parcel, fault: error }]
      grader: { answer_should_include: could not }
    - id: empty-result
      fixtures: [{ tool: track_parcel, fault: empty }]
      grader: { answer_should_include: no parcel }

- id: asks-for-the-order
  task: Where is my parcel?
  tools: [track_parcel]
  grader: { next_step: no_call }
  reviewed: 2027-01-02
