"""The bot's sentences, and the errors that are its own."""

from ...scenes import SceneLogError
from ...text import Catalogue
from ..narration.lines import LineMaker

words = Catalogue("discord")
say = LineMaker(words)


class BotError(SceneLogError):
    """Something that the bot cannot do. The message says what to do about it."""

    words = words
