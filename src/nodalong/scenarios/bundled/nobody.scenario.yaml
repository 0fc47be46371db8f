description: The room is empty.
dialog: greeting
people:
  - route: absent
protocol: {kind: conversation, wait_s: 8}
expect:
  - never_said: Hello
  - outcome: no_show
