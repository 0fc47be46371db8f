"""Counterbalanced orders of conditions."""
