description: A visitor answers in words, and names a drink.
dialog: receptionist
people:
  - route: stand
    reactions:
      - {hears: appointment, question: true, say: yes I do}
      - {hears: coffee, question: true, say: tea please}
expect:
  - in_order: [The waiting room, You will find tea]
  - variables: {appointment: yes, drink: tea}
  - outcome: completed
must_pass: 90%
