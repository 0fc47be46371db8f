# This questionnaire is not under nodalong's licence. See NOTICE.md, beside this file.
title: NASA Task Load Index, raw
source: >-
  Hart and Staveland (1988), and Hart (2006) for the unweighted score. NASA requires no permission
  to use it.
scale: [0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 100]
items:
  tlx_mental:
    text: Mental demand. How mentally demanding was the task?
    left: Very low
    right: Very high
  tlx_physical:
    text: Physical demand. How physically demanding was the task?
    left: Very low
    right: Very high
  tlx_temporal:
    text: Temporal demand. How hurried or rushed was the pace of the task?
    left: Very low
    right: Very high
  tlx_performance:
    text: Performance. How successful were you in accomplishing what you were asked to do?
    left: Perfect
    right: Failure
  tlx_effort:
    text: Effort. How hard did you have to work to accomplish your level of performance?
    left: Very low
    right: Very high
  tlx_frustration:
    text: Frustration. How insecure, discouraged, irritated, stressed, and annoyed were you?
    left: Very low
    right: Very high
scores:
  workload:           # Performance runs from good to bad, so it is not reversed.
    items: [tlx_mental, tlx_physical, tlx_temporal, tlx_performance, tlx_effort, tlx_frustration]
    combine: mean
