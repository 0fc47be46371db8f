# The design of Yu and Tapus (2019). They give no induction, extraversion cut-off or
# validation split, so those below are this template's own. Paths are relative to this file.
title: Emotion from gait and thermal face
participants: 16
trials: 20            # For each participant: five blocks of the four conditions.
seed: 0

conditions:           # Each may also set its own prompt, dialog and variables.
  neutral:
    induction: {text: "Think through the way you came here today, turn by turn.", seconds: 60}
  happy:              # An induction may show a picture, sound or video: `file: clips/happy.mp4`.
    induction: {text: "Recall a time when you were very happy. Walk as you felt then.", seconds: 60}
  angry:
    induction: {text: "Recall a time when you were very angry. Walk as you felt then.", seconds: 60}
  sad:
    induction: {text: "Recall a time when you were very sad. Walk as you felt then.", seconds: 60}

strata:               # Each combination gets whole Williams squares.
  sex: [female, male]
  personality:        # The second level begins at these scores. The first score given decides.
    levels: [introvert, extravert]
    from: {extraversion: 31, eysenck: 7}

protocol: {kind: walk-up, start_m: 6, stop_m: 1, stand_s: 10}
dialog: walk-up
practice: 1           # Trials that are recorded but never analysed.
baseline: true        # One neutral walk, which the later ones are compared with.
collect_only: 16      # In the first 16 trials Pepper keeps its guess to itself.
rest_s: 30

# Without a rig, `study run` uses simulated people, whose trials never count beside real ones.
# rig: lab.yaml
# The robot fuses gait, face and voice. A model takes the place of the shipped one of its kind.
# model: models/hybrid.npz

record:
  # Skeletons, face landmarks and regional temperatures are always kept: up to about 8 MB a trial.
  # `media: true` adds colour, depth and thermal frames and sound, which identify people. With them
  # perception can be run again later. They take about 120 MB a trial, or 40 GB for this study.
  media: false

consent: >-
  I have been told that a robot will record my movements, the position of points on my face, the
  temperature of my face and words that I say, and will infer emotion from my walk, face and voice.
  I may stop at any time and have my data erased. I agree to take part.
retention: Until the end of the project, or until the participant withdraws.

forms:                # Each is written here, or is a file, or is the bundled ipip-extraversion.
  enrolment:
    - title: About you
      items:
        sex: {text: Sex, choices: [female, male, other]}
        age: {text: Age in years, min: 18, max: 120, optional: true}
        eysenck: {text: "EPQR-S extraversion score, if taken", min: 0, max: 12, optional: true}
    - ipip-extraversion
  after_trial:
    - title: After the walk
      items:          # The answer to `self_reported` is a label that training can use.
        self_reported: {text: What did you feel most?, choices: [neutral, happy, angry, sad]}
        intensity: {text: How strongly?, choices: {1: barely, 2: a little, 3: fairly, 4: very}}
  after_visit: []

analysis:             # What `study report` cross-validates, leaving one participant out.
  label: instructed   # Or self_reported, or confirmed.
  methods:            # The first is shown in detail. These options are lighter than the
                      # defaults that `nodalong methods` lists, so that the report is quick.
    hybrid-forest: {trees: 40}
    gait-psd-forest: {trees: 40}
    gait-svm: {}
    gait-hmm: {iterations: 8}
    gait-cnn: {epochs: 15}
    thermal-forest: {trees: 40}
  compare: {Yu and Tapus (2019): 0.80}

rehearsal:
  people: {typical: 10, shy: 2, slow: 1, fidgety: 1, expressive: 1, impatient: 1}
  mishaps: 0.03       # The chance that a first take meets a fault, or someone who turns back.
