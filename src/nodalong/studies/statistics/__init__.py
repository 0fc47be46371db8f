"""The statistics of a factorial experiment, on numpy and scipy. Checked against R."""
