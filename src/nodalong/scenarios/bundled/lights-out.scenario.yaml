description: In the dark the Kinect keeps the partner, and a spoken answer gets through.
dialog: greeting
people:
  - route: stand
    reactions:
      - {question: true, say: yes please}
sensors: [camera, kinect, ears]
faults:
  - {kind: darkness, start: 1.5}
expect:
  - said: I am glad to hear it
  - never_said: I hope it gets better
  - outcome: completed
must_pass: 90%
