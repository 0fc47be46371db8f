description: The robot starts everything a second late.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: nod}
faults:
  - {kind: slow_robot, delay: 1}
expect:
  - said: I am glad to hear it
  - never_said: I hope it gets better
  - outcome: completed
must_pass: 90%
