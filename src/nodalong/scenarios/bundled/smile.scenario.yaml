description: A smile alone gets a reply of its own.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: smile}
expect:
  - said: What a lovely smile
  - never_said: [I am glad to hear it, I hope it gets better]
  - outcome: completed
must_pass: 90%
