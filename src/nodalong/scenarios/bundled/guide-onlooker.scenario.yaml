description: An onlooker says yes to everything, and the visitor who walks up says no.
dialog: guide
people:
  - name: onlooker
    route: bystander
    reactions: [{question: true, do: nod, say: yes}]
  - name: visitor
    population: still
    start: 4
    reactions: [{question: true, do: shake, cycles: 3}]
expect:
  - never_said: harbour
  - outcome: declined
