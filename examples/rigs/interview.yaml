# Your own voice and face, and the simulated Pepper: nodalong run interview --rig interview.yaml
sensors:
  microphone: microphone
  camera: webcam
recogniser: base
# language_model: http://127.0.0.1:8080/v1
