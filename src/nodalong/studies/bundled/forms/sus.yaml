# This questionnaire is not under nodalong's licence. See NOTICE.md, beside this file.
title: System Usability Scale
source: >-
  Brooke (1996), "SUS: a quick and dirty usability scale". © Digital Equipment Corporation, 1986.
  It is freely available for usability assessment, if a published report acknowledges its source.
scale: {1: Strongly disagree, 2: "2", 3: "3", 4: "4", 5: Strongly agree}
items:
  sus_1: I think that I would like to use this system frequently.
  sus_2: I found the system unnecessarily complex.
  sus_3: I thought the system was easy to use.
  sus_4: I think that I would need the support of a technical person to be able to use this system.
  sus_5: I found the various functions in this system were well integrated.
  sus_6: I thought there was too much inconsistency in this system.
  sus_7: I would imagine that most people would learn to use this system very quickly.
  sus_8: I found the system very cumbersome to use.
  sus_9: I felt very confident using the system.
  sus_10: I needed to learn a lot of things before I could get going with this system.
scores:
  sus:
    items: [sus_1, sus_3, sus_5, sus_7, sus_9]
    reversed: [sus_2, sus_4, sus_6, sus_8, sus_10]
    rescale: [0, 100]
