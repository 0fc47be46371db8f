description: A shy person lets the first question pass, then gives a small nod.
dialog: greeting
people:
  - route: stand
    population: shy
    traits: {silence: 0}
    reactions:
      - {question: true, do: nothing, times: 1}
      - {question: true, do: nod}
expect:
  - said: [Just nod or shake your head, Just to be sure]
  - in_order: [good day, good day, I am glad to hear it]
  - never_said: I hope it gets better
  - outcome: completed
must_pass: 80%
