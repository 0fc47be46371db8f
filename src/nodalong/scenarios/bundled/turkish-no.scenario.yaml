description: With the Turkish table, a raised head means no.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: head_up}
settings:
  interpreter: {meanings: turkish}
expect:
  - said: I hope it gets better
  - never_said: I am glad to hear it
  - outcome: completed
must_pass: 85%
