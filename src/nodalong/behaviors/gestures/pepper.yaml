# Designed on Pepper's URDF and not yet tried on the robot.
# Positive HeadPitch looks down, negative HipPitch leans forward, and ShoulderPitch is 90 with the
# arm hanging and 0 with it straight ahead. Postures move the head little, as it holds the camera.
gestures:
  rest:
    - {time: 1, rest: [all]}
  wave:
    - time: 0.8
      angles_deg: {RShoulderPitch: 0, RShoulderRoll: -45, RElbowYaw: 85, RElbowRoll: 75, RWristYaw: -60}
      hands: {right: 0.95}
    - {time: 1.1, angles_deg: {RElbowYaw: 115}}
    - {time: 1.4, angles_deg: {RElbowYaw: 75}}
    - {time: 1.7, angles_deg: {RElbowYaw: 115}}
    - {time: 2.0, angles_deg: {RElbowYaw: 85}}
    - {time: 2.8, rest: [right_arm]}
  nod:
    - {time: 0.25, angles_deg: {HeadPitch: 10}}
    - {time: 0.5, angles_deg: {HeadPitch: -2}}
    - {time: 0.75, angles_deg: {HeadPitch: 7}}
    - {time: 1.0, angles_deg: {HeadPitch: 0}}
  shake:
    - {time: 0.25, angles_deg: {HeadYaw: 12}}
    - {time: 0.6, angles_deg: {HeadYaw: -12}}
    - {time: 0.95, angles_deg: {HeadYaw: 8}}
    - {time: 1.2, angles_deg: {HeadYaw: 0}}
  bow:
    - {time: 0.9, angles_deg: {HipPitch: -25, KneePitch: 5, HeadPitch: 12}}
    - {time: 1.3}
    - {time: 2.2, rest: [hips, head]}
  shrug:
    - time: 0.6
      angles_deg: {ShoulderPitch: 80, ShoulderRoll: 15, ElbowYaw: -115, ElbowRoll: -78, WristYaw: -80}
      hands: {both: 0.95}
    - {time: 1.1}
    - {time: 1.8, rest: [arms]}
  explain:
    - time: 0.7
      angles_deg: {ShoulderPitch: 65, ElbowYaw: -80, ElbowRoll: -65, WristYaw: -50}
      hands: {both: 0.85}
    - {time: 1.3, angles_deg: {ShoulderRoll: 18, ElbowYaw: -105, ElbowRoll: -50}}
    - {time: 1.8, angles_deg: {ElbowYaw: -85, ElbowRoll: -65}}
    - {time: 2.6, rest: [arms]}
  offer:
    - time: 0.7
      angles_deg: {RShoulderPitch: 55, RElbowYaw: 90, RElbowRoll: 50, RWristYaw: 80}
      hands: {right: 0.95}
    - {time: 1.5}
    - {time: 2.3, rest: [right_arm]}
  point_left:
    - time: 0.8
      angles_deg: {LShoulderPitch: 15, LShoulderRoll: 70, LElbowRoll: -8}
      hands: {left: 0.95}
    - {time: 1.8}
    - {time: 2.7, rest: [left_arm]}
  point_right:
    - time: 0.8
      angles_deg: {RShoulderPitch: 15, RShoulderRoll: -70, RElbowRoll: 8}
      hands: {right: 0.95}
    - {time: 1.8}
    - {time: 2.7, rest: [right_arm]}
  think:
    - time: 0.9
      angles_deg: {RShoulderPitch: 35, RShoulderRoll: -3, RElbowYaw: 65, RElbowRoll: 78, HipRoll: 4}
      hands: {right: 0.3}
    - {time: 1.8}
    - {time: 2.7, rest: [right_arm, hips]}
  cheer:
    - time: 0.8
      angles_deg: {ShoulderPitch: -40, ShoulderRoll: 35, ElbowYaw: -60, ElbowRoll: -45}
      hands: {both: 0.95}
    - {time: 1.1, angles_deg: {ShoulderPitch: -20}}
    - {time: 1.4, angles_deg: {ShoulderPitch: -45}}
    - {time: 2.4, rest: [arms]}

  # Postures stay until another gesture moves the same joints.
  neutral:
    - {time: 0.8, rest: [all], angles_deg: {ShoulderPitch: 82, ElbowRoll: -45}}
  happy:
    - time: 0.8
      angles_deg: {ShoulderPitch: -10, ShoulderRoll: 40, ElbowYaw: -80, ElbowRoll: -60, HipPitch: 3, HeadPitch: -4}
      hands: {both: 0.95}
    - {time: 1.1, angles_deg: {ShoulderPitch: -30}}
    - {time: 1.9, angles_deg: {ShoulderPitch: 55, ShoulderRoll: 28, ElbowYaw: -105, WristYaw: -70}}
  angry:
    - time: 0.5
      angles_deg: {ShoulderPitch: 60, ShoulderRoll: 15, ElbowYaw: -80, ElbowRoll: -78, HipPitch: -6, HeadPitch: 3}
      hands: {both: 0.02}
    - {time: 0.8, angles_deg: {ShoulderPitch: 80}}
    - {time: 1.4, angles_deg: {ShoulderPitch: 100, ShoulderRoll: 40, ElbowYaw: -15, ElbowRoll: -80}}
  sad:
    - time: 1.2
      angles_deg: {ShoulderPitch: 70, ShoulderRoll: 2, ElbowYaw: -40, ElbowRoll: -40, HipPitch: -4, HeadPitch: 3}
      hands: {both: 0.3}
    - {time: 2.4, angles_deg: {ShoulderPitch: 82, ElbowRoll: -10, HipPitch: -12, HeadPitch: 6}}
