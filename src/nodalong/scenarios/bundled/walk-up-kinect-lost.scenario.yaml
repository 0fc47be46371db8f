description: The Kinect goes quiet during the walk.
dialog: walk-up
protocol: walk-up
faults:
  - {kind: lost_sensor, sensor: kinect, start: 4, end: 60}
people:
  - walks: {hears: walk}
expect:
  - never_said: Hello
  - outcome: sensor_lost
