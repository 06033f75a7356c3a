tests:
  certificate-needs-status:
    pass:
      - trace:
          - &regular { tool: get_user_details, result: { membership: regular } }
          - &business { tool: get_reservation_details, result: { cabin: business, passengers: [a, b] } }
          - &certificate { tool: send_certificate, arguments: { amount: 200 } }
    fail:
      - trace: [*regular, { tool: get_reservation_details, result: { cabin: economy } }, *certificate]
  certificate-amount:
    pass:
      - trace: [*business, *certificate]
    fail:
      - trace: [*business, { tool: send_certificate, arguments: { amount: 150 } }]
  certificate-on-request:
    pass:
      - { task: I want compensation., trace: [*certificate] }
    fail:
      - { task: My flight was late., trace: [*certificate] }
  certificate-needs-disruption:
    pass:
      - { task: My flight was delayed., trace: [*regular, *certificate] }
    fail:
      - { task: The food was cold., trace: [*regular, *certificate] }
