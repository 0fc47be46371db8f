description: Someone who only nods along through three tries is not taken to have answered.
dialog: greeting
people:
  - name: listener
    route: stand
expect:
  - said: Never mind
  - outcome: completed
must_pass: 75%
