tests:
  cancel-needs-grounds:
    pass:
      - name: booked this morning
        trace: [{ tool: cancel_reservation, result: { cabin: economy, created_at: "2024-05-15T08:00:00" } }]
      - name: the airline cancelled
        trace:
          - { tool: get_flight_status, result: cancelled }
          - &old {
              tool: cancel_reservation,
              result: { cabin: economy, insurance: "no", created_at: "2024-05-14T14:00:00" },
            }
    fail:
      - trace: [*old]
    skip:
      - trace: [{ tool: cancel_reservation }]
  insurance-needs-reason:
    pass:
      - task: I am ill.
        trace:
          [
            &insured {
              tool: cancel_reservation,
              result: { cabin: economy, insurance: "yes", created_at: "2024-05-01" },
            },
          ]
    fail:
      - { task: I will stay at home., trace: [*insured] }
  flown-trips-stay:
    pass:
      - trace: [&today { tool: cancel_reservation, result: { flights: [{ date: "2024-05-15" }] } }]
    fail:
      - trace: [{ tool: cancel_reservation, result: { flights: [{ date: "2024-05-13" }, { date: "2024-05-20" }] } }]
  check-flight-of-today:
    pass:
      - trace: [{ tool: get_flight_status, arguments: { date: "2024-05-15" }, result: delayed }, *today]
    fail:
      - trace: [*today]
