description: A slow person shakes their head late and slowly.
dialog: greeting
people:
  - route: stand
    population: slow
    reactions:
      - {question: true, do: shake}
expect:
  - said: I hope it gets better
  - never_said: I am glad to hear it
  - outcome: completed
must_pass: 90%
