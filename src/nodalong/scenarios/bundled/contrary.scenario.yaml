description: Whichever way a contrary person answers, the robot takes it as an answer.
dialog: greeting
people:
  - route: stand
    population: contrary
    reactions:
      - {question: true, do: nod}
expect:
  - said: [I am glad to hear it, I hope it gets better]
  - never_said: Never mind
  - outcome: completed
must_pass: 90%
