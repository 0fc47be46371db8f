description: The walker turns round halfway.
dialog: walk-up
protocol: walk-up
people:
  - route: turn_back
    walks: {hears: walk}
expect:
  - never_said: Hello
  - outcome: turned_back
