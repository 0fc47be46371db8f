# A scoring key only, since the wording may not be redistributed. Replace each text that begins
# with PASTE by the wording from the source, in the source's order.
title: Negative Attitudes toward Robots Scale
source: Nomura, Suzuki, Kanda and Kato (2006), Interaction Studies 7, 437-454.
scale: {1: Strongly disagree, 2: Disagree, 3: Undecided, 4: Agree, 5: Strongly agree}
items:
  nars_1: PASTE nars item 1
  nars_2: PASTE nars item 2
  nars_3: PASTE nars item 3
  nars_4: PASTE nars item 4
  nars_5: PASTE nars item 5
  nars_6: PASTE nars item 6
  nars_7: PASTE nars item 7
  nars_8: PASTE nars item 8
  nars_9: PASTE nars item 9
  nars_10: PASTE nars item 10
  nars_11: PASTE nars item 11
  nars_12: PASTE nars item 12
  nars_13: PASTE nars item 13
  nars_14: PASTE nars item 14
scores:
  nars_interaction: {items: [nars_4, nars_7, nars_8, nars_9, nars_10, nars_12]}
  nars_social_influence: {items: [nars_1, nars_2, nars_11, nars_13, nars_14]}
  nars_emotion: {reversed: [nars_3, nars_5, nars_6]}
