description: A player touches the right button for every question.
dialog: quiz
people:
  - route: stand
    screen:
      - press: [triangle, five, green, Mercury]
expect:
  - variables: {score: 3}
  - said: Well done
  - outcome: completed
