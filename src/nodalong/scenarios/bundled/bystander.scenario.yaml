description: A bystander nods at everything while the partner shakes, and someone walks behind them.
dialog: greeting
people:
  - name: partner
    route: stand
    reactions:
      - {question: true, do: shake}
  - name: bystander
    route: bystander
    enters: 1
    reactions:
      - {question: true, do: nod, size_deg: 15, cycles: 3}
  - {name: passer, route: pass_by, start: [3, 3], stop: [3, -3]}
expect:
  - said: I hope it gets better
  - never_said: I am glad to hear it
  - outcome: completed
must_pass: 90%
