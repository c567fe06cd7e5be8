"""A line as someone at a shared table types it."""

from contextlib import suppress

from ...projections import State
from ..commands import Command
from ..lines.line import command_word, parse_words, quoted, words_of
from ..moves.permissions import Role
from ..refusals import Refused
from ..rules.engine.reading import read_command
from ..rules.installed import telling_rules


def typed_command(line: str, seen: State, role: Role) -> Command:
    """Names are looked up only in what they see. A player of one character need not name them."""
    rules, words = telling_rules(seen.started), words_of(line)

    def read(words: list[str]) -> Command:
        return read_command(rules, parse_words(words, rules, seen, shell=False))

    try:
        return read(words)
    except Refused as refusal:
        do, rest = command_word(words, rules)
        if do and role.player is not None and len(theirs := role.characters(seen)) == 1:
            named = [do, f"who={quoted(theirs[0])}", *rest]
            if refusal.code == "missing-key" and refusal.params["field"] == "who":
                return read(named)  # If that is refused too, it has the real cause.
            with suppress(Refused):
                return read(named)
        raise
