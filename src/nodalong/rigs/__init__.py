"""Rigs: which robot and sensors a trial runs on, real, simulated or mixed."""
