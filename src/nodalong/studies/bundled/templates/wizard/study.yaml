# A Wizard of Oz study: a hidden operator runs the robot from `nodalong console`, with the buttons
# of panel.yaml. Each person tells a story to a robot that listens warmly, or plainly.
title: Telling a story to a robot
participants: 40
trials: 1
seed: 0               # It decides the assignment. Have someone who enrols nobody choose it.

between:              # The wizard presses the same buttons in both groups. The words differ.
  listener:
    warm:
      variables: {listening: "Oh, how interesting!", thanks: I really enjoyed your story.}
    plain:
      manner: {gestures: false}
      variables: {listening: I see., thanks: That is all.}

wizard: panel.yaml    # Add a `dialog` too, and the buttons break into it.
# Without a rig, `study run` uses simulated people, whose trials never count beside real ones.
# rig: lab.yaml

consent: >-
  I have been told that a robot will record the position of points on my face, where I stand and
  words that I say, and that some details of the study will be explained only afterwards. I may stop
  at any time and have my data erased. I agree to take part.
retention: Until the end of the project, or until the participant withdraws.

forms:                # `nodalong study form` lists the bundled ones.
  enrolment:
    - title: About you
      items:
        age: {text: Age in years, min: 18, max: 120, optional: true}
        gender: {text: Gender, choices: [woman, man, another], optional: true}
    - tipi
  after_visit:
    - title: The robot…    # These items are only an example, and are not validated.
      scale: {1: not at all, 2: a little, 3: fairly, 4: very much, 5: completely}
      shuffle: true
      items:
        attended: paid attention to me.
        understood: understood me.
        bored: seemed bored.
      scores:
        felt_heard: {items: [attended, understood], reversed: [bored], combine: mean}
    - title: One last question    # Afterwards, tell them about the wizard.
      items:
        suspected: {text: "Who do you think chose the robot's words?", choices: [the robot, a person]}

analysis:
  primary: [felt_heard]    # Every other measure is reported as exploratory.
  hypotheses:
    - People feel more heard by the warm robot.
  dropout: 0.1

rehearsal:            # A simulated wizard presses each button once, in this order.
  people: {typical: 6, shy: 1, expressive: 1}
  effects:            # In SDs. `study power` assumes these, and `study rehearse` plants them.
    felt_heard: {warm: 1.0}
