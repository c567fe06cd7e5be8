"""The base of all errors, which have a stable code with parameters, and the errors of storage."""

from typing import ClassVar

from ..text.messages import Catalogue, Message, in_english, in_page, speaking


class SceneLogError(Exception):
    """Anything that scenelog reports to a person. `code` is stable; the wording may change."""

    words: ClassVar[Catalogue]
    """Where a bare code is looked up. A `Message` in its place brings its own catalogue."""

    def __init__(self, code: str | Message, /, **params: object) -> None:
        self.message = code if isinstance(code, Message) else Message(self.words, code, params)
        self.code = self.message.key
        super().__init__(self.code)

    @property
    def params(self) -> dict[str, object]:
        """The message's parameters. Any that are words are in English, so that a program can compare them."""
        return {name: in_english(value) for name, value in self.message.params.items()}

    def localised(self) -> str:
        """The message in the reader's language. `str` always gives English."""
        return str(self.message)

    def data(self) -> dict[str, object]:
        """The error for JSON: its `code`, its `params`, and its `message` in the reader's language."""
        return self.message.data() | {"message": self.localised()}

    def __str__(self) -> str:
        with speaking("en"), in_page(None):
            return self.localised()


class LogError(SceneLogError):
    """A campaign file or an export cannot be read or written."""

    words = Catalogue("storage")


class Newer(LogError):
    """A newer scenelog wrote something that this one does not know. Nothing is wrong with the log."""


class Broken(LogError):
    """A scene's events are not what was written. `step` is the first bad one."""

    def __init__(self, code: str, /, *, place: str, step: int, **params: object) -> None:
        super().__init__(code, place=place, step=step, **params)
        self.step = step

    def localised(self) -> str:
        place = self.message.params["place"]
        return str(LogError.words("at-step", place=place, step=self.step, cause=self.message))
