description: A visitor without an appointment needs the directions twice.
dialog: receptionist
people:
  - route: stand
    reactions:
      - {hears: appointment, question: true, do: shake}
      - {hears: the way, question: true, do: nod}
      - {hears: clear, question: true, do: shake, cycles: 3, times: 1}
      - {question: true, do: nod}
expect:
  - in_order: [That is no problem, Take the lift, I am sorry that was not clear, Take the lift]
  - never_said: waiting room
  - outcome: completed
must_pass: 75%
