"""Models that give exact odds faster than the general walk, for the built-in kinds of challenge."""
