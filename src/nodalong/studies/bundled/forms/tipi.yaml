# This questionnaire is not under nodalong's licence. See NOTICE.md, beside this file.
title: Ten-Item Personality Inventory
source: >-
  Gosling, Rentfrow and Swann (2003), Journal of Research in Personality 37, 504-528. Its authors
  allow anyone to use it for any purpose.
instructions: >-
  Here are a number of personality traits that may or may not apply to you. Please indicate the
  extent to which you agree or disagree with each statement. You should rate the extent to which the
  pair of traits applies to you, even if one characteristic applies more strongly than the other.
  I see myself as:
scale:
  1: Disagree strongly
  2: Disagree moderately
  3: Disagree a little
  4: Neither agree nor disagree
  5: Agree a little
  6: Agree moderately
  7: Agree strongly
items:
  tipi_1: Extraverted, enthusiastic.
  tipi_2: Critical, quarrelsome.
  tipi_3: Dependable, self-disciplined.
  tipi_4: Anxious, easily upset.
  tipi_5: Open to new experiences, complex.
  tipi_6: Reserved, quiet.
  tipi_7: Sympathetic, warm.
  tipi_8: Disorganized, careless.
  tipi_9: Calm, emotionally stable.
  tipi_10: Conventional, uncreative.
scores:
  extraversion: {items: [tipi_1], reversed: [tipi_6], combine: mean}
  agreeableness: {items: [tipi_7], reversed: [tipi_2], combine: mean}
  conscientiousness: {items: [tipi_3], reversed: [tipi_8], combine: mean}
  emotional_stability: {items: [tipi_9], reversed: [tipi_4], combine: mean}
  openness: {items: [tipi_5], reversed: [tipi_10], combine: mean}
