description: Someone who walks past is left in peace.
dialog: greeting
people:
  - route: pass_by
protocol: {kind: conversation, wait_s: 12}
expect:
  - never_said: Hello
  - outcome: no_show
