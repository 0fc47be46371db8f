description: A listener who fidgets and nods along hears the whole story.
dialog: storyteller
people:
  - route: stand
    population: fidgety
    traits: {backchannel: 0.8}
    reactions:
      - {question: true, do: nod}
expect:
  - in_order: [Once there was, came safely home, Did you like the story]
  - outcome: completed
must_pass: 80%
