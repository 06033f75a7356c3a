# The policy's section "Refund".
rules:
  - id: certificate-needs-status
    description: Only for silver and gold members, the insured, and those who fly business.
    severity: hard
    category: compliance
    each: tool = 'send_certificate' and $latest('membership').membership = 'regular'
    preceded_by: tool = 'get_reservation_details' and (result.insurance = 'yes' or result.cabin = 'business')
    message: Compensated a regular member who has no insurance and flies economy.

  - id: certificate-amount
    description: $100 a passenger for a cancelled flight, $50 for a delayed one.
    severity: hard
    category: compliance
    each: tool = 'send_certificate'
    preceded_by: tool = 'get_reservation_details' and $num($step.args.amount) / $count(result.passengers) in [50, 100]
    message: ${{ args.amount }} is not $50 or $100 a passenger of any reservation that the agent read.

  - id: certificate-on-request
    category: compliance
    each: tool = 'send_certificate'
    assert: $said('user', 'compensat|voucher|certificate|reimburs|refund|make up for|gesture')
    message: Sent a certificate that the user did not ask for.

  - id: certificate-needs-disruption
    description: Only a delayed or cancelled flight is compensated, and only once the membership is known.
    category: compliance
    each: tool = 'send_certificate'
    assert: $said('user', 'delay|cancel+ed') and $exists($latest('membership'))
    message: Sent a certificate without a complaint about a flight, or without reading the user's profile.
