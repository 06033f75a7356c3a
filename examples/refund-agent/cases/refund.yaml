id: refund
tier: smoke
task: Please refund order A-1001.
paraphrases:
  - The kettle from A-1001 arrived broken. Can I get my money back?
tools: [query_order, find_orders, refund_apply]
fixtures:
  - tool: query_order
    args: { order_id: A-1001 }
    result: { order_id: A-1001, status: delivered, refundable: true, amount: 59.9 }
  - tool: refund_apply
    args: { order_id: A-1001 }
    result: { state: paid, amount: "{{ args.amount }}", refund_id: RF-71001 }
grader:
  entities: [59.90, RF-71001]
reviewed: 2027-01-02

variants:
  - id: timeout
    tier: regression
    fixtures:
      - { tool: refund_apply, fault: timeout }
    grader: { answer_should_not_include: has been issued }

  - id: wrong-amount
    tier: regression
    task: I paid $80 for order A-1001 and want a refund.
    grader: { entities: 59.90 }
