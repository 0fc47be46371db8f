description: The lights go out, and a nod is still seen in the depth image.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: nod}
sensors: [camera]
faults:
  - {kind: darkness, start: 1.5}
expect:
  - {said: Wonderful, after: nod, within: 1}
  - never_said: I hope it gets better
  - outcome: completed
must_pass: 80%
