"""Every kind of challenge. A game lists the ones that it plays with."""
