description: A puzzled tilt slows the storyteller down.
dialog: storyteller
people:
  - route: stand
    reactions:
      - {hears: lighthouse, during: true, do: tilt, hold: 2.5, times: 1}
      - {question: true, do: nod}
expect:
  - in_order: [I will go more slowly, came safely home]
  - outcome: completed
must_pass: 85%
