"""Live play from typed lines: `scenelog play` and `scenelog do`."""
