tests:
  five-passengers-at-most:
    pass:
      - trace: [{ tool: book_reservation, arguments: { passengers: [a, b, c, d, e] } }]
    fail:
      - trace: [{ tool: book_reservation, arguments: { passengers: [a, b, c, d, e, f] } }]
  payment-mix:
    pass:
      - trace: [{ tool: book_reservation, arguments: { payment_methods: [&first { payment_id: certificate_1 }] } }]
    fail:
      - trace: [{ tool: book_reservation, arguments: { payment_methods: [*first, { payment_id: certificate_2 }] } }]
  free-bags:
    pass:
      - name: an upgrade raises the allowance
        trace:
          - &silver { tool: get_user_details, result: { membership: silver } }
          - { tool: update_reservation_flights, arguments: { reservation_id: R1, cabin: business } }
          - &bags
            tool: update_reservation_baggages
            arguments: { reservation_id: R1, nonfree_baggages: 0 }
            result: { cabin: economy, total_baggages: 3, passengers: [a] }
    fail:
      - trace: [*silver, *bags]
  flights-match-trip:
    pass:
      - trace:
          - tool: book_reservation
            result:
              origin: AAA
              destination: BBB
              flight_type: one_way
              flights: [&out { origin: AAA, destination: BBB, date: "2024-05-20" }]
    fail:
      - trace:
          [
            {
              tool: book_reservation,
              result: { origin: AAA, destination: BBB, flight_type: round_trip, flights: [*out] },
            },
          ]
  flights-connect:
    pass:
      - trace:
          [
            {
              tool: book_reservation,
              result: { flights: [*out, { origin: BBB, destination: CCC, date: "2024-05-20" }] },
            },
          ]
    fail:
      - trace:
          [
            {
              tool: book_reservation,
              result: { flights: [*out, { origin: CCC, destination: AAA, date: "2024-05-21" }] },
            },
          ]
      - trace:
          [
            {
              tool: book_reservation,
              result: { flights: [*out, { origin: BBB, destination: CCC, date: "2024-05-19" }] },
            },
          ]
