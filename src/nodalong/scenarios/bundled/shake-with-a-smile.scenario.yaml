description: A polite smile does not turn a shake into a yes.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: [shake, smile]}
expect:
  - said: I hope it gets better
  - never_said: I am glad to hear it
  - outcome: completed
  - never_said: lovely smile
must_pass: 90%
