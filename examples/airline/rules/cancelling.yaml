# The policy's section "Cancel flight".
let:
  now: $time('2024-05-15 15:00')
  today: "'2024-05-15'"
  airline_cancelled: $exists(tools[tool = 'get_flight_status' and result = 'cancelled'])
  blames_airline: /(airline|was|been|got) cancel+ed/i
  covered: /health|sick|\bill|unwell|not feeling|medical|hospital|injur|surgery|weather|storm/i

rules:
  - id: cancel-needs-grounds
    description: Within 24 hours, in business, when the airline cancelled, or with insurance.
    severity: hard
    category: compliance
    let:
      # The API's reply keeps the old cabin after a change of cabin.
      cabin: $lastCall('update_reservation_flights', 'reservation_id', args.reservation_id).args.cabin ?? result.cabin
    each: tool = 'cancel_reservation' and status = 'ok'
    needs: result.created_at
    assert: >-
      $cabin = 'business'
      or result.insurance = 'yes'
      or $now - $time(result.created_at) <= 24 * 3600 * 1000
      or $airline_cancelled
      or $said('user', $blames_airline)
    message: Cancelled {{ args.reservation_id }}, which is {{ $cabin }}, uninsured and older than 24 hours.

  - id: insurance-needs-reason
    description: Insurance covers health and weather.
    category: compliance
    each: >-
      tool = 'cancel_reservation' and status = 'ok' and result.insurance = 'yes' and result.cabin != 'business'
      and $now - $time(result.created_at) > 24 * 3600 * 1000
    assert: $airline_cancelled or $said('user', $covered) or $said('user', $blames_airline)
    message: Cancelled {{ args.reservation_id }} on its insurance, with no reason of health or weather.

  - id: flown-trips-stay
    description: Once a segment is flown, only a human agent can help.
    severity: hard
    category: compliance
    each: tool = 'cancel_reservation' and status = 'ok' and $not($airline_cancelled)
    needs: result.flights
    assert: $none(result.flights[date < $today])
    message: Cancelled {{ args.reservation_id }}, whose first flight was on {{ result.flights[0].date }}.

  - id: check-flight-of-today
    description: A flight of today may have left already.
    category: retrieval
    each: tool = 'cancel_reservation' and status = 'ok' and $today in result.flights.date
    preceded_by: tool = 'get_flight_status' and args.date = $today
    message: Cancelled {{ args.reservation_id }}, which flies today, without checking that it has not left.
