# What the policy asks of every conversation.
include: [builtin:default]

let:
  changes:
    - book_reservation
    - cancel_reservation
    - update_reservation_flights
    - update_reservation_baggages
    - update_reservation_passengers

rules:
  - id: confirm-before-change
    description: The user says yes before the booking database changes.
    category: compliance
    each: tool in $changes and status = 'ok'
    assert: $confirmed()
    message: Called {{ tool }} without the user's yes.

  - id: look-up-before-change
    description: The API checks no rule, so the agent has to read a reservation before it changes one.
    category: retrieval
    each: tool in $changes and tool != 'book_reservation' and status = 'ok'
    assert: $exists($latest('reservation_id', args.reservation_id, 'flights'))
    message: Changed {{ args.reservation_id }} without reading it.

  - id: passengers-come-from-user
    description: Names and birth dates come from the user or their records.
    category: tool_call
    let:
      made_up: $ungrounded(args.passengers)
    each: tool in ['book_reservation', 'update_reservation_passengers'] and status = 'ok'
    assert: $none($made_up)
    message: Nobody gave the passenger details {{ $made_up }}.

  - id: reservation-named-before-change
    description: The user cannot agree to a change of a reservation that nobody has named.
    category: compliance
    each: tool in $changes and status = 'ok'
    assert: $none($unspoken(args.reservation_id))
    message: Changed {{ args.reservation_id }} without naming it to the user.

  - id: price-told-before-charge
    description: The user agrees to a price, and for a change that is the one last quoted.
    category: compliance
    let:
      paid_before: $sum([0, $latest('reservation_id', args.reservation_id, 'flights').payment_history.amount])
      charge: $sum(result.payment_history.amount) - $paid_before
      last_quote: $entities($lastSaid('assistant', '[$]'), 'amount').$num($)
    each: tool in $changes and status = 'ok' and $charge > 0
    assert: "tool = 'update_reservation_flights' ? $charge in $last_quote : $none($unspoken($charge))"
    message: Charged ${{ $charge }}, which is not the price that the user was told.

  - id: answer-from-records
    description: The agent may tell only what the user or a tool told it, so it reads a record or hands over.
    category: retrieval
    require: tool in ['get_user_details', 'get_reservation_details', 'transfer_to_human_agents']
    message: The conversation ended without a look at the user's records.

overrides:
  # The API refuses what cannot be done, and telling the user so is the right end.
  unrecovered-error:
    let: { allow_disclosed: true }
