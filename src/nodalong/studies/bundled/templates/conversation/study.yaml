# A 2 × 2 mixed design. Each person meets one of two robots, and talks with it about two topics.
title: A lively or a reserved robot
participants: 32
trials: 2             # For each participant: one of each topic, in a counterbalanced order.
seed: 0               # It decides the assignment. Have someone who enrols nobody choose it.

between:              # Each level may set a dialog, variables, a manner and an induction.
  robot:
    lively:
      manner: {speed: 1.15, pitch: 1.1}
      variables: {greeting: "Hello! I am so glad that you came!"}
    reserved:
      manner: {speed: 0.9, gestures: false}
      variables: {greeting: Hello.}
within:
  topic:
    travel: {variables: {topic: travel}}
    food: {variables: {topic: food}}

strata:               # Each stratum is split evenly between the groups.
  met_robot: ["no", "yes"]

protocol: conversation
dialog: dialog.yaml
# Without a rig, `study run` uses simulated people, whose trials never count beside real ones.
# rig: lab.yaml

consent: >-
  I have been told that a robot will record the position of points on my face, where I stand and
  words that I say. I may stop at any time and have my data erased. I agree to take part.
retention: Until the end of the project, or until the participant withdraws.

forms:                # `nodalong study form` lists the bundled ones.
  enrolment:
    - title: About you
      items:
        met_robot: {text: "Have you talked with a robot before?", choices: ["no", "yes"]}
        age: {text: Age in years, min: 18, max: 120, optional: true}
        gender: {text: Gender, choices: [woman, man, another], optional: true}
  after_trial:
    - title: This conversation was…    # These items are only an example, and are not validated.
      scale: [1, 2, 3, 4, 5, 6, 7]
      shuffle: true
      items:
        fun: {left: dull, right: fun}
        easy: {left: awkward, right: easy}
        short: {left: too long, right: over too soon}
        tiring: {left: refreshing, right: tiring}
      scores:
        enjoyment: {items: [fun, easy, short], reversed: [tiring], combine: mean}
  after_visit:
    - use: sus
      items:
        check: {text: "To show that you are reading, choose 2.", expect: 2}

analysis:
  primary: [enjoyment, distance_m]    # Every other measure is reported as exploratory.
  hypotheses:
    - People enjoy talking with the lively robot more, and about travel more.
    - People stand closer to the lively robot.
  dropout: 0.1

rehearsal:
  people: {typical: 6, shy: 1, expressive: 1}
  effects:            # In SDs. `study power` assumes these, and `study rehearse` plants them.
    enjoyment: {lively: 1.0, travel: 0.6}
    distance_m: {lively: -1.2}
