description: A shake interrupts the story, which resumes at that sentence.
dialog: storyteller
people:
  - route: stand
    reactions:
      - {hears: two hundred steps, during: true, do: shake, cycles: 2, times: 1}
      - {question: true, do: nod}
expect:
  - {cut_off: two hundred steps, after: shake, within: 0.4}
  - in_order: [two hundred steps, let me say that again, two hundred steps, One stormy evening]
  - {said: Once there was, times: 1}
  - outcome: completed
must_pass: 75%
