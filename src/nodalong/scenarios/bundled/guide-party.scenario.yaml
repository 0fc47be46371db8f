description: Three friends walk up together. They are greeted once, and each is asked for an opinion.
dialog: guide
people:
  - name: left
    population: still
    start: [4, 0.7]
    stop: [1.2, 0.6]
    reactions: [{hears: like it, do: nod, cycles: 2}]
  - name: middle
    population: still
    start: 4
    stop: 1.3
    reactions: [{question: true, do: nod, cycles: 2}]
  - name: right
    population: still
    start: [4, -0.7]
    stop: [1.2, -0.6]
    reactions: [{hears: like it, do: shake}]
must_pass: 80%
expect:
  - {said: Welcome, times: 1}
  - in_order: [harbour at dawn, I am glad, I am glad, That is all right, Goodbye]
  - outcome: completed
