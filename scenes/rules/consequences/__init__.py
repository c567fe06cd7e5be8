"""One function for each change that a rule can make to a character."""
