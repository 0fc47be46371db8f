description: A visitor answers in their own words, and a language model asks one more question.
dialog: interview
people:
  - route: stand
    population: still
    reactions:
      - {hears: your name, say: "Hello, my name is David."}
      - {hears: how many robots, say: I think three.}
      - {hears: like to do, say: "I like walking in the hills [pause 0.7] and I play the piano."}
      - {hears: which piece, say: Mostly Bach.}
      - {hears: at home, question: true, say: "At work, please."}
language_model:
  - {hears: piano, reply: "That sounds lovely. Which piece do you play?"}
  - A fine choice.
expect:
  - in_order: ["Nice to meet you, David", Which piece, A fine choice, good colleague]
  - variables: {name: David, robots: 3, place: work, model: generated}
  - gesture: nod
  - outcome: completed
