description: Someone walks up and nods, and is answered promptly.
dialog: greeting
people:
  - route: approach
    traits: {gesture_size_deg: 8} # The typical size. `shy` has slight nods.
    reactions:
      - {question: true, do: nod}
expect:
  - gesture: wave
  - {said: Wonderful, after: nod, within: 1}
  - never_said: I hope it gets better
  - outcome: completed
must_pass: 90%
