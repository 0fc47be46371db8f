"""Protocols: the course of a trial around its dialog, written once for every rig."""
