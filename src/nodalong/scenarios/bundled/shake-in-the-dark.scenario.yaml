description: Someone walks up in a dark room, and their shake is seen in the depth image.
dialog: greeting
people:
  - route: approach
    reactions:
      - {question: true, do: shake}
sensors: [camera, kinect]
faults:
  - {kind: darkness}
expect:
  - {said: I am sorry, after: shake, within: 1}
  - never_said: Wonderful
  - outcome: completed
must_pass: 90%
