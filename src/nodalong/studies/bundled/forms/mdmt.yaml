# A scoring key only, since the wording may not be redistributed. Replace each text that begins
# with PASTE by the wording from the source, in the source's order.
title: Multi-Dimensional Measure of Trust, version 1
source: Malle and Ullman (2021), in Trust in Human-Robot Interaction, 3-25.
scale: [0, 1, 2, 3, 4, 5, 6, 7]
skip: Does not fit    # Such an item is left out of its mean.
shuffle: true
items:
  reliable_1: PASTE reliable item 1
  reliable_2: PASTE reliable item 2
  reliable_3: PASTE reliable item 3
  reliable_4: PASTE reliable item 4
  capable_1: PASTE capable item 1
  capable_2: PASTE capable item 2
  capable_3: PASTE capable item 3
  capable_4: PASTE capable item 4
  ethical_1: PASTE ethical item 1
  ethical_2: PASTE ethical item 2
  ethical_3: PASTE ethical item 3
  ethical_4: PASTE ethical item 4
  sincere_1: PASTE sincere item 1
  sincere_2: PASTE sincere item 2
  sincere_3: PASTE sincere item 3
  sincere_4: PASTE sincere item 4
scores:
  reliable:
    items: [reliable_1, reliable_2, reliable_3, reliable_4]
    combine: mean
    least: 1
  capable:
    items: [capable_1, capable_2, capable_3, capable_4]
    combine: mean
    least: 1
  ethical:
    items: [ethical_1, ethical_2, ethical_3, ethical_4]
    combine: mean
    least: 1
  sincere:
    items: [sincere_1, sincere_2, sincere_3, sincere_4]
    combine: mean
    least: 1
