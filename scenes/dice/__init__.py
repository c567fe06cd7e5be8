"""Where chance comes from: keys that are committed to beforehand, a script, or a record."""
