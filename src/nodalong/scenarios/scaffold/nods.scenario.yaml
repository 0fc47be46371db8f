# Run it with `nodalong test nods.scenario.yaml --seeds 100`.
description: A visitor walks up and nods.
dialog: dialog.yaml

people:
  - population: typical  # Or still, shy, slow, fidgety, contrary, expressive, impatient.
    route: approach
    reactions:
      - {hears: tour, question: true, do: nod}

faults:
  - {kind: dropped_frames, chance: 0.1}

expect:
  - in_order: [Would you like a tour, The tour starts, Goodbye]
  - {said: Wonderful, after: nod, within: 1.5}
  - never_said: Another time
  - outcome: completed

# A typical person glances away and nods along as real people do, so a few runs go wrong.
must_pass: 80%
