"""A command as one typed line: reading it, completing it and writing it back."""

from .completion import complete, playable_commands
from .line import command_word, format_line, localised_line, parse_line, parse_typed, unknown_command
from .main_fields import offered_fields, plays_cards, typed_commands, usage_line

__all__ = [
    "command_word", "complete", "format_line", "localised_line", "offered_fields", "parse_line",
    "parse_typed", "playable_commands", "plays_cards", "typed_commands", "unknown_command", "usage_line",
]  # fmt: skip
