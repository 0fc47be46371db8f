description: A listener who looks away gets the short version.
dialog: storyteller
people:
  - route: stand
    reactions:
      - {hears: lighthouse, during: true, do: look_away, hold: 5, times: 1}
      - {question: true, do: nod}
expect:
  - in_order: [Stay with me, A boat was near the rocks]
  - never_said: jar of buttons
  - outcome: completed
must_pass: 75%
