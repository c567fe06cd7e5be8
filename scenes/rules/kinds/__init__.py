"""The built-in kinds of challenge. Any game may list one whose `needs` it meets."""
