"""Free speech: when a turn is over, and what can be picked out of it."""
