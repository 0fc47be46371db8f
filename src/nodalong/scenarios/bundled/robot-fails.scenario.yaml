description: The robot stops obeying in mid-dialog, and the trial says so at once.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, do: nod}
faults:
  - {kind: failing_robot, start: 2, chance: 1}
expect:
  - never_said: Goodbye
  - outcome: robot_failed
