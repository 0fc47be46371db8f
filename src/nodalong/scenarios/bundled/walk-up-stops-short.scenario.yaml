description: The walker stops at 2.5 m.
dialog: walk-up
protocol: walk-up
people:
  - route: stop_short
    walks: {hears: walk}
expect:
  - never_said: Hello
  - outcome: stopped_short
