"""Storing what was played elsewhere."""

from .exports import add_export, check_export
from .messages import Added, Mistakes, add_messages, own_id_prefix
from .nights import ChatMessage, as_secret_as, face_counts

__all__ = [
    "Added", "ChatMessage", "Mistakes", "add_export", "add_messages", "as_secret_as", "check_export",
    "face_counts", "own_id_prefix",
]  # fmt: skip
