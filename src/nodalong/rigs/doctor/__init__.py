"""Checks of a machine and a rig, before the participant arrives."""
