"""Cues that a lab taught from its own examples: the features, the model and the detector."""
