title: Extraversion
source: International Personality Item Pool, Big-Five factor markers (Goldberg 1992). Public domain.
instructions: How well does each statement describe you, as you generally are now?
scale:
  1: very inaccurate
  2: moderately inaccurate
  3: neither
  4: moderately accurate
  5: very accurate
items:
  e1: I am the life of the party.
  e2: I don't talk a lot.
  e3: I feel comfortable around people.
  e4: I keep in the background.
  e5: I start conversations.
  e6: I have little to say.
  e7: I talk to a lot of different people at parties.
  e8: I don't like to draw attention to myself.
  e9: I don't mind being the center of attention.
  e10: I am quiet around strangers.
scores:
  extraversion: {items: [e1, e3, e5, e7, e9], reversed: [e2, e4, e6, e8, e10]}
