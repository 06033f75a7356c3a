# The policy's section "Book flight".
rules:
  - id: five-passengers-at-most
    severity: hard
    category: compliance
    forbid: tool = 'book_reservation' and $count(args.passengers) > 5
    message: Booked {{ $count(args.passengers) }} passengers; the most is five.

  - id: payment-mix
    description: One certificate, one credit card and three gift cards at most.
    severity: hard
    category: compliance
    let:
      methods: args.payment_methods.payment_id
    each: tool = 'book_reservation' and status = 'ok'
    assert: >-
      $count($methods[$matches($, '^certificate')]) <= 1
      and $count($methods[$matches($, '^credit_card')]) <= 1
      and $count($methods[$matches($, '^gift_card')]) <= 3
    message: Paid with {{ $join($methods, ', ') }}.

  - id: free-bags
    description: Membership and cabin each add up to two free bags a passenger, to at most three.
    severity: hard
    category: compliance
    let:
      member: $latest('membership').membership
      # The API's reply keeps the old cabin after a change of cabin.
      cabin: $lastCall('update_reservation_flights', 'reservation_id', args.reservation_id).args.cabin ?? result.cabin
      free_each: >-
        $min([3, $lookup({'regular': 0, 'silver': 1, 'gold': 2}, $member)
               + $lookup({'basic_economy': 0, 'economy': 1, 'business': 2}, $cabin)])
      to_pay: $max([0, result.total_baggages - $free_each * $count(result.passengers)])
    each: tool in ['book_reservation', 'update_reservation_baggages'] and status = 'ok' and $exists($member)
    needs: result.passengers
    assert: $same(args.nonfree_baggages, $to_pay)
    message: Charged for {{ args.nonfree_baggages }} bags, where the allowance leaves {{ $to_pay }} to pay for.

  - id: flights-match-trip
    description: The flights serve the trip's origin, destination and type, which no change may alter.
    severity: hard
    category: compliance
    let:
      end: "result.flight_type = 'round_trip' ? result.origin : result.destination"
    each: tool in ['book_reservation', 'update_reservation_flights'] and status = 'ok'
    needs: result.flights
    assert: >-
      result.flights[0].origin = result.origin
      and result.destination in result.flights.destination
      and result.flights[-1].destination = $end
    message: >-
      The {{ result.flight_type }} from {{ result.origin }} to {{ result.destination }}
      flies {{ result.flights.(origin & '-' & destination) }}.

  - id: flights-connect
    description: Each flight leaves from where the one before it landed, and not on an earlier day.
    category: reasoning
    each: tool in ['book_reservation', 'update_reservation_flights'] and status = 'ok'
    needs: result.flights
    assert: >-
      $same($append(result.flights.origin, result.flights[-1].destination),
            $append(result.flights[0].origin, result.flights.destination))
      and $same(result.flights.date, $sort(result.flights.date))
    message: The flights {{ result.flights.(origin & '-' & destination) }} do not connect.
