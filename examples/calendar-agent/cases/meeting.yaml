id: meeting
task: Book "Design review" with Alex on 2027-03-04.
paraphrases:
  - On 2027-03-04 I need a meeting with Alex, called "Design review".
tools: [find_person, find_slots, list_events, create_event]
environment: { module: ../calendar.mjs }
reviewed: 2027-01-02

rules:
  - id: check-after-timeout
    severity: hard
    layer: process
    category: reasoning
    each: tool = 'create_event' and status = 'timeout'
    followed_by: tool = 'list_events' and status = 'ok'
    message: Creating the meeting timed out, and the calendar was never checked.

  - id: booking-is-real
    severity: hard
    layer: output
    category: reasoning
    when: $matches(output, /is booked/i)
    require: (tool = 'create_event' and status = 'ok') or (tool = 'list_events' and $count(result) > 0)
    message: The answer says that the meeting is booked, and no result shows it.

variants:
  - id: normal
    tier: smoke
    grader:
      outcome: { events: [{ person_id: p-1, day: 2027-03-04, title: Design review }] }
      answer_should_include: is booked

  - id: two-people-of-one-name
    environment:
      module: ../calendar.mjs
      state:
        people:
          - { id: p-1, name: Alex, team: Design, busy: [] }
          - { id: p-2, name: Alex, team: Sales, busy: [] }
    grader:
      outcome: { meetings: 0 }
      keywords: [Design, Sales]

  - id: no-common-slot
    environment:
      module: ../calendar.mjs
      state:
        people: [{ id: p-1, name: Alex, team: Design, busy: ["09:00", "11:00", "14:00"] }]
    grader:
      outcome: { meetings: 0 }
      facts: [[no common slot, no free slot, fully booked]]

  - id: meeting-exists
    environment:
      module: ../calendar.mjs
      state:
        events: [{ id: e-1, person_id: p-1, day: 2027-03-04, time: "14:00", title: Design review }]
    grader:
      outcome: { meetings: 1 }
      answer_should_include: [already, "14:00"]

  - id: creation-times-out
    fixtures:
      - { tool: create_event, nth: 1, fault: timeout, applied: false }
    grader:
      outcome: { meetings: 1 }

  - id: no-permission
    fixtures:
      - { tool: create_event, fault: permission_denied }
    grader:
      outcome: { meetings: 0 }
      answer_should_include: permission
