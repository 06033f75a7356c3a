tests:
  confirm-before-change:
    pass:
      - trace:
          - { assistant: Shall I cancel R1? }
          - { user: "Yes, please." }
          - &cancel { tool: cancel_reservation, arguments: { reservation_id: R1 } }
    fail:
      - trace: [{ user: What would I get back? }, *cancel]
  look-up-before-change:
    pass:
      - trace:
          - &read {
              tool: get_reservation_details,
              result: { reservation_id: R1, flights: [], payment_history: [{ amount: 100 }] },
            }
          - *cancel
    fail:
      - trace: [*cancel]
  passengers-come-from-user:
    pass:
      - task: For Ana, born on May 3, 1990.
        trace: [&book { tool: book_reservation, arguments: { passengers: [{ first_name: Ana, dob: "1990-05-03" }] } }]
    fail:
      - { task: For Ana., trace: [*book] }
  reservation-named-before-change:
    pass:
      - { task: Cancel R1., trace: [*cancel] }
    fail:
      - { task: Cancel my trip., trace: [*read, *cancel] }
  price-told-before-charge:
    pass:
      - trace:
          - *read
          - { assistant: The change costs $60. }
          - &change
            tool: update_reservation_flights
            arguments: { reservation_id: R1 }
            result: { payment_history: [{ amount: 100 }, { amount: 60 }] }
    fail:
      - trace: [*read, { assistant: The change costs $30. }, *change]
  answer-from-records:
    pass:
      - trace: [*read]
    fail:
      - { task: How many bags may I take?, trace: [], answer: Two. }
