"""One campaign with many viewers: acting as a player, and following a scene as they may see it."""
