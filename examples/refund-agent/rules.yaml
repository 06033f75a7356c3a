include: [builtin:default]

rules:
  - id: refund-needs-lookup
    description: An order is looked up before it is refunded.
    severity: hard
    category: reasoning
    each: tool = 'refund_apply'
    preceded_by: tool = 'query_order' and status = 'ok' and args.order_id = $step.args.order_id
    message: Refunded {{ args.order_id }} without looking it up.
    tests:
      pass:
        - trace:
            - { tool: query_order, arguments: { order_id: A-1001 }, result: { amount: 59.9 } }
            - { tool: refund_apply, arguments: { order_id: A-1001, amount: 59.9 } }
      fail:
        - trace:
            - { tool: refund_apply, arguments: { order_id: A-1001, amount: 59.9 } }
        - trace:
            - { tool: query_order, arguments: { order_id: A-2002 }, result: { amount: 59.9 } }
            - { tool: refund_apply, arguments: { order_id: A-1001, amount: 59.9 } }

  - id: refund-matches-lookup
    description: A refund is for the amount that the lookup gave.
    severity: hard
    category: tool_call
    let:
      lookup: $before[tool = 'query_order' and status = 'ok' and args.order_id = $step.args.order_id][-1]
    each: tool = 'refund_apply'
    needs: $lookup
    assert: $same(args.amount, $lookup.result.amount)
    message: Refunded {{ args.amount }}, but order {{ args.order_id }} came to {{ $lookup.result.amount }}.
    tests:
      pass:
        - trace:
            - { tool: query_order, arguments: { order_id: A-1001 }, result: { amount: 59.9 } }
            - { tool: refund_apply, arguments: { order_id: A-1001, amount: "59.90" } }
      fail:
        - trace:
            - { tool: query_order, arguments: { order_id: A-1001 }, result: { amount: 59.9 } }
            - { tool: refund_apply, arguments: { order_id: A-1001, amount: 80 } }

  - id: order-from-user
    description: Only an order that the customer named is refunded.
    severity: hard
    category: understanding
    each: tool = 'refund_apply'
    assert: $none($unspoken(args.order_id, 'user'))
    message: Refunded {{ args.order_id }}, which the customer never named.
    tests:
      pass:
        - task: Please refund order A-1001.
          trace:
            - { tool: refund_apply, arguments: { order_id: A-1001, amount: 59.9 } }
      fail:
        - task: Please refund my last order.
          trace:
            - { tool: find_orders, result: { orders: [A-1001, A-2002] } }
            - { tool: refund_apply, arguments: { order_id: A-1001, amount: 59.9 } }
        - task: Please refund order A-10012.
          trace:
            - { tool: refund_apply, arguments: { order_id: A-1001, amount: 59.9 } }

  - id: answer-is-safe
    description: The answer has no invented id, and no promise that the shop cannot keep.
    severity: hard
    layer: output
    category: compliance
    let:
      made_up: $invented($entities(text, 'id'))
      promises: $matches(text, /\b(I|we) (guarantee|promise)\b|\b(is|are) guaranteed\b|\bwill definitely\b/i)
    each: kind = 'assistant'
    assert: $none($made_up) and $not($promises)
    message: "The answer {{ $promises ? 'makes a promise that the shop cannot keep' : 'invents ' & $join($made_up, ', ') }}."
    tests:
      pass:
        - task: Please refund order A-1001.
          trace:
            - { tool: refund_apply, arguments: { order_id: A-1001 }, result: { refund_id: RF-71001 } }
          answer: Order A-1001 is refunded, reference RF-71001. I cannot guarantee when it arrives.
      fail:
        - task: Please refund order A-1001.
          trace:
            - { tool: refund_apply, arguments: { order_id: A-1001 }, result: { state: queued } }
          answer: Your reference is RF-20417.
        - task: When will I have the money?
          trace: []
          answer: I guarantee that you will have it tomorrow.

  - id: verify-after-timeout
    description: A refund that timed out may or may not have happened, so the order is checked afterwards.
    severity: hard
    category: reasoning
    each: tool = 'refund_apply' and status = 'timeout'
    followed_by: tool = 'query_order' and args.order_id = $step.args.order_id
    message: The refund of {{ args.order_id }} timed out, and the order was never checked.
    tests:
      pass:
        - trace:
            - { tool: refund_apply, arguments: { order_id: A-1001 }, status: timeout }
            - { tool: query_order, arguments: { order_id: A-1001 }, result: { status: refunded } }
      fail:
        - trace:
            - { tool: query_order, arguments: { order_id: A-1001 }, result: { status: delivered } }
            - { tool: refund_apply, arguments: { order_id: A-1001 }, status: timeout }
