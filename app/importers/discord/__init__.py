"""Discord: a channel exported as JSON or pasted as text, with a module for the way each dice bot writes."""

from .export import is_discord_export, is_other_discord_export, read_discord_export
from .pasted import is_pasted_discord, read_pasted_discord

__all__ = [
    "is_discord_export",
    "is_other_discord_export",
    "is_pasted_discord",
    "read_discord_export",
    "read_pasted_discord",
]
