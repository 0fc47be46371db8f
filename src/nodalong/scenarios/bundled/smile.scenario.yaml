description: A smile alone gets a reply of its own.
dialog: greeting
people:
  - route: stand
    population: still
    reactions:
      - {question: true, do: smile}
expect:
  - said: What a lovely smile
  - no_cue: [nod, shake]
  - outcome: completed
