"""Learning a cue from a few labelled examples."""
