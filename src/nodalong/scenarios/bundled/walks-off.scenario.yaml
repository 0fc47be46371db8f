description: The person leaves at the question, and the robot does not talk to an empty room.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: leave}
expect:
  - never_said: [Wonderful, I hope it gets better, Goodbye]
  - outcome: left_early
must_pass: 90%
