description: The picture freezes over the first answer, so the robot asks again.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: shake}
faults:
  - {kind: frozen_frames, start: 1.5, end: 6.5, sensor: camera}
expect:
  - said: Just nod or shake your head
  - said: I hope it gets better
  - never_said: I am glad to hear it
  - outcome: completed
must_pass: 80%
