description: Video arrives late, and a third of it not at all.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: nod}
faults:
  - {kind: dropped_frames, chance: 0.33, sensor: camera}
  - {kind: late_frames, delay: 0.25, sensor: camera}
expect:
  - said: I am glad to hear it
  - never_said: I hope it gets better
  - outcome: completed
must_pass: 90%
