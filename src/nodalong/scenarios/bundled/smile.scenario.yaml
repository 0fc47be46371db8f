description: A smile alone gets a reply of its own.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: smile}
expect:
  - said: What a lovely smile
  - no_cue: [nod, shake]
  - outcome: completed
must_pass: 50%
