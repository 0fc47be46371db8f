description: Something covers the camera just as the person nods.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: nod}
faults:
  - {kind: occlusion, start: 2.8, end: 4.8, sensor: camera}
expect:
  - said: I am glad to hear it
  - never_said: I hope it gets better
  - outcome: completed
must_pass: 90%
