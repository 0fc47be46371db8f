description: A nod at the welcome does not answer the question that follows.
dialog: receptionist
people:
  - route: stand
    reactions:
      - {hears: welcome, do: nod, delay: -0.4}
      - {question: true, do: shake}
expect:
  - said: That is no problem
  - never_said: waiting room
  - outcome: completed
must_pass: 90%
