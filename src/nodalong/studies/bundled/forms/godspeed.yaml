# A scoring key only, since the wording may not be redistributed. Replace each text that begins
# with PASTE by the wording from the source, in the source's order.
title: Godspeed
source: Bartneck, Kulić, Croft and Zoghbi (2009), International Journal of Social Robotics 1, 71-81.
scale: [1, 2, 3, 4, 5]
shuffle: true
items:
  anthropomorphism_1: {left: PASTE the low pole, right: PASTE the high pole}
  anthropomorphism_2: {left: PASTE the low pole, right: PASTE the high pole}
  anthropomorphism_3: {left: PASTE the low pole, right: PASTE the high pole}
  anthropomorphism_4: {left: PASTE the low pole, right: PASTE the high pole}
  anthropomorphism_5: {left: PASTE the low pole, right: PASTE the high pole}
  # The source's fourth animacy item is anthropomorphism_4. It is asked once, and serves both.
  animacy_1: {left: PASTE the low pole, right: PASTE the high pole}
  animacy_2: {left: PASTE the low pole, right: PASTE the high pole}
  animacy_3: {left: PASTE the low pole, right: PASTE the high pole}
  animacy_5: {left: PASTE the low pole, right: PASTE the high pole}
  animacy_6: {left: PASTE the low pole, right: PASTE the high pole}
  likeability_1: {left: PASTE the low pole, right: PASTE the high pole}
  likeability_2: {left: PASTE the low pole, right: PASTE the high pole}
  likeability_3: {left: PASTE the low pole, right: PASTE the high pole}
  likeability_4: {left: PASTE the low pole, right: PASTE the high pole}
  likeability_5: {left: PASTE the low pole, right: PASTE the high pole}
  intelligence_1: {left: PASTE the low pole, right: PASTE the high pole}
  intelligence_2: {left: PASTE the low pole, right: PASTE the high pole}
  intelligence_3: {left: PASTE the low pole, right: PASTE the high pole}
  intelligence_4: {left: PASTE the low pole, right: PASTE the high pole}
  intelligence_5: {left: PASTE the low pole, right: PASTE the high pole}
  # Copies differ in which way the last two run. Put the pole that means feeling safe on the right.
  safety_1: {left: PASTE the unsafe pole, right: PASTE the safe pole}
  safety_2: {left: PASTE the unsafe pole, right: PASTE the safe pole}
  safety_3: {left: PASTE the unsafe pole, right: PASTE the safe pole}
scores:
  anthropomorphism:
    items: [anthropomorphism_1, anthropomorphism_2, anthropomorphism_3, anthropomorphism_4, anthropomorphism_5]
    combine: mean
  animacy:
    items: [animacy_1, animacy_2, animacy_3, anthropomorphism_4, animacy_5, animacy_6]
    combine: mean
  likeability:
    items: [likeability_1, likeability_2, likeability_3, likeability_4, likeability_5]
    combine: mean
  intelligence:
    items: [intelligence_1, intelligence_2, intelligence_3, intelligence_4, intelligence_5]
    combine: mean
  safety:
    items: [safety_1, safety_2, safety_3]
    combine: mean
