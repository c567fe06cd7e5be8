"""Models that give exact odds faster than the general walk, for each kind of challenge."""
