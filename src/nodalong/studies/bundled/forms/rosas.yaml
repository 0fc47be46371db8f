# A scoring key only, since the wording may not be redistributed. Replace each text that begins
# with PASTE by the wording from the source, in the source's order.
title: Robotic Social Attributes Scale
source: Carpinella, Wyman, Perez and Stroessner (2017), HRI '17, 254-262.
scale: [1, 2, 3, 4, 5, 6, 7, 8, 9]    # Word the ends as in {1: …, 2: "2", …}.
shuffle: true
items:
  warmth_1: PASTE warmth item 1
  warmth_2: PASTE warmth item 2
  warmth_3: PASTE warmth item 3
  warmth_4: PASTE warmth item 4
  warmth_5: PASTE warmth item 5
  warmth_6: PASTE warmth item 6
  competence_1: PASTE competence item 1
  competence_2: PASTE competence item 2
  competence_3: PASTE competence item 3
  competence_4: PASTE competence item 4
  competence_5: PASTE competence item 5
  competence_6: PASTE competence item 6
  discomfort_1: PASTE discomfort item 1
  discomfort_2: PASTE discomfort item 2
  discomfort_3: PASTE discomfort item 3
  discomfort_4: PASTE discomfort item 4
  discomfort_5: PASTE discomfort item 5
  discomfort_6: PASTE discomfort item 6
scores:
  warmth:
    items: [warmth_1, warmth_2, warmth_3, warmth_4, warmth_5, warmth_6]
    combine: mean
  competence:
    items: [competence_1, competence_2, competence_3, competence_4, competence_5, competence_6]
    combine: mean
  discomfort:
    items: [discomfort_1, discomfort_2, discomfort_3, discomfort_4, discomfort_5, discomfort_6]
    combine: mean
