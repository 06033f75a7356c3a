# The policy's section "Modify flight".
rules:
  - id: basic-economy-keeps-flights
    description: In basic economy only the cabin can change.
    severity: hard
    category: compliance
    let:
      booked: $latest('reservation_id', args.reservation_id, 'flights')
      cabin: $lastCall('update_reservation_flights', 'reservation_id', args.reservation_id).args.cabin ?? $booked.cabin
    each: tool = 'update_reservation_flights' and status = 'ok' and $cabin = 'basic_economy'
    assert: $same($sort(args.flights.(date & flight_number)), $sort($booked.flights.(date & flight_number)))
    message: Changed the flights of {{ args.reservation_id }}, which is basic economy.

  - id: bags-only-added
    severity: hard
    category: compliance
    let:
      booked: $latest('reservation_id', args.reservation_id, 'flights')
    forbid: tool = 'update_reservation_baggages' and status = 'ok' and $num(args.total_baggages) < $booked.total_baggages
    message: Removed checked bags from {{ args.reservation_id }}.

  - id: passenger-count-stays
    severity: hard
    category: compliance
    let:
      booked: $latest('reservation_id', args.reservation_id, 'flights')
    each: tool = 'update_reservation_passengers' and $exists($booked)
    assert: $count(args.passengers) = $count($booked.passengers)
    message: Tried to change the number of passengers on {{ args.reservation_id }}.
