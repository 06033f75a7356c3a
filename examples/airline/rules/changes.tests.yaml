tests:
  basic-economy-keeps-flights:
    pass:
      - trace:
          - &read
            tool: get_reservation_details
            result:
              reservation_id: R1
              cabin: basic_economy
              flights: [&flight { flight_number: F1, date: "2024-05-20" }]
              passengers: [a, b]
              total_baggages: 2
          - { tool: update_reservation_flights, arguments: { reservation_id: R1, cabin: economy, flights: [*flight] } }
    fail:
      - trace:
          - *read
          - {
              tool: update_reservation_flights,
              arguments: { reservation_id: R1, flights: [{ flight_number: F2, date: "2024-05-20" }] },
            }
  bags-only-added:
    pass:
      - trace: [*read, { tool: update_reservation_baggages, arguments: { reservation_id: R1, total_baggages: 3 } }]
    fail:
      - trace: [*read, { tool: update_reservation_baggages, arguments: { reservation_id: R1, total_baggages: 1 } }]
  passenger-count-stays:
    pass:
      - trace: [*read, { tool: update_reservation_passengers, arguments: { reservation_id: R1, passengers: [a, c] } }]
    fail:
      - trace: [*read, { tool: update_reservation_passengers, arguments: { reservation_id: R1, passengers: [a] } }]
