"""The built-in games. Each has only what is its own, and arrives by entry point as any other game does."""
