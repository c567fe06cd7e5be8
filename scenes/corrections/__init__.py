"""Deciding stored steps again with the dice that they had: corrections, their previews and what-ifs."""
