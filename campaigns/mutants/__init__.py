"""Planted faults, which show that the judges of the simulation can fail."""
