description: The whole walk-up. A sad walker nods if Pepper has it right, and shakes if not.
dialog: walk-up
protocol: walk-up
people:
  - emotion: sad
    walks: {hears: walk}
    reactions:
      - {question: true, do: truth}
      - {hears: goodbye, do: leave}
expect:
  - in_order: [Please walk, Hello, Goodbye]
  - said: [I thought so, I misread you, I am sorry to hear that]
  - never_said: Never mind
  - outcome: completed
must_pass: 90%
