description: The walker goes before the ten seconds are up.
dialog: walk-up
protocol: walk-up
people:
  - route: leave_early
    walks: {hears: walk}
expect:
  - never_said: Hello
  - outcome: left_early
