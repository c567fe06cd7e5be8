"""What the bot answers to a question. Each answer is made from one viewer's view of the scene."""

from collections.abc import Iterable

from ...projections import Character, State
from ...scenes import Malformed, Recording, misspelt
from ...scenes.dice import formula_end, parse_formula
from ...scenes.lines import complete
from ...scenes.moves import Role
from ...scenes.odds import odds_of, odds_of_formula
from ...scenes.session.acting import open_completions, typed_command
from ...text import loose_key, spelling_of
from ..narration import Line, explain
from ..narration.chances.odds import exact
from ..narration.dates import in_local_time
from ..narration.lines import line, strong
from ..narration.recap import recap
from ..narration.status import hand, sheet
from .errors import BotError, say


def sheets(state: State, role: Role | None, who: str | None) -> list[Line]:
    return [told for character in _asked_about(state, role, who) for told in sheet(character, state)]


def hands(state: State, role: Role | None, who: str | None) -> list[Line]:
    if not state.decks:
        return [say("no-cards")]
    return [hand(character) for character in _asked_about(state, role, who)]


def _asked_about(state: State, role: Role | None, who: str | None) -> list[Character]:
    """The character who is named, or else the asker's own. The game master's are all of them."""
    if who is not None:
        if (spelling := spelling_of(who, state.characters)) is None:
            raise Malformed("unknown-character", **misspelt(who, state.characters))
        return [state.characters[spelling]]
    theirs = [] if role is None else state.characters if role.player is None else role.characters(state)
    if not theirs:
        raise BotError("no-character")
    return [state.cast[one] for one in theirs]


def formula_odds(text: str) -> list[Line] | None:
    """The chances of a dice formula, or None if the text is something else."""
    if not formula_end(text):
        return None
    return [line(strong(parse_formula(text))), *exact(odds_of_formula(text))]


def odds(seen: Recording, role: Role, text: str) -> list[Line]:
    command = typed_command(text, seen.state, role)
    return [line(strong(text)), *exact(odds_of(seen, command), seen.rule_set)]


def why(seen: Recording, step: int) -> list[Line]:
    parts = explain(seen, step)
    return [in_local_time(told) for part in parts for told in (line(strong(part.heading)), *part.lines)]


def last_night(seen: Recording) -> list[Line]:
    page = recap([seen], secrets=True)
    lines = [line(strong(page.title)), *([line(page.warning)] if page.warning else []), page.summary]
    for _, heading, some in page.sections:
        lines += [line(strong(heading)), *(line("• ", told) for told in some)]
    return lines


def holding(typed: str, names: Iterable[str]) -> list[str]:
    """The names that hold what has been typed so far."""
    return [one for one in names if loose_key(typed) in loose_key(one)]


def completions(typed: str, state: State | None, role: Role) -> list[str]:
    """Whole lines to choose from. What was typed comes first, since Enter takes the first."""
    found = complete(typed) if state is None else open_completions(typed, state, role)
    return [typed.strip(), *(typed[: len(typed) - one.replaces] + one.text for one in found)]
