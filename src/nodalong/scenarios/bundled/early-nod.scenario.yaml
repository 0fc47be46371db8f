description: The nod begins before the question has ended.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: nod, delay: -0.5}
expect:
  - said: I am glad to hear it
  - never_said: I hope it gets better
  - outcome: completed
must_pass: 90%
