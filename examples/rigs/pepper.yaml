# Pepper with its own sensors. Put your robot's address here, or give it with --robot.
robot: tcp://127.0.0.1:9559
sensors:
  camera: pepper-camera
  ears: pepper-words
