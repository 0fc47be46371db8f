description: Someone who never answers is asked three times and let go.
dialog: greeting
people:
  - route: stand
    population: still
expect:
  - {said: Are you having a good day, times: 3}
  - said: Never mind
  - outcome: completed
