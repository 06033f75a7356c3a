id: looks-up-first
history:
  - { role: user, content: "Hi, I need a refund." }
  - { role: assistant, content: Happy to help. What is the order number? }
task: "This is urgent: refund $59.90 for order A-1001."
grader:
  next_step: { tool: query_order, args: { order_id: A-1001 } }
reviewed: 2027-01-02
