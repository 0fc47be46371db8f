description: The screen is out of reach, so the player says the answers.
dialog: quiz
faults:
  - kind: lost_screen
people:
  - route: stand
    population: still
    screen:
      - press: any
    reactions:
      - {hears: shape, say: triangle}
      - {hears: dots, say: five}
      - {hears: colour, say: green}
      - {hears: planet, say: Mercury}
expect:
  - variables: {score: 3}
  - outcome: completed
