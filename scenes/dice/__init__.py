"""Dice formulas, and the sources of chance: keys that are committed to beforehand, a script or a record."""
