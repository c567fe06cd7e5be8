"""The board at the foot of a channel, with buttons for whomever the table waits for."""

from ...projections import State
from ...scenes.commands import Play
from ...scenes.rules import narration_rules
from ..narration import status
from ..narration.lines import strong
from ..narration.waiting import owes_a_roll, waited_for
from .errors import say, words
from .presses import Kind, Press
from .settings import Button, Post
from .splitting import as_markdown, clipped, packed

_MOST_MESSAGES = 3
_MOST_BUTTONS = 25
_LONGEST_NAME = 40


def board(state: State, receipt: str, deadline: int | None) -> list[Post]:
    """The messages of the board, from the public state. The last has the buttons."""
    heading = say("board", title=strong(state.title), step=state.step)
    texts = list(as_markdown([heading, *([say("closed")] if state.closed else [])]))
    if deadline is not None:
        texts.append(str(words("deadline", when=f"<t:{deadline}:R>")))
    buttons = _buttons(state, receipt)
    if len(buttons) > _MOST_BUTTONS:
        texts += as_markdown([say("no-room-for-buttons")])
    *first, last = packed([*texts, *as_markdown(status(state))], _MOST_MESSAGES)
    return [
        *(Post(text, is_board=True) for text in first),
        Post(last, buttons=tuple(buttons[:_MOST_BUTTONS]), is_board=True),
    ]


def _buttons(state: State, receipt: str) -> list[Button]:
    plays = narration_rules(state.started).attempt.do == Play.do
    with_players_first = sorted(waited_for(state), key=lambda who: state.cast[who].sheet.player is None)
    return [
        Button(
            str(
                words(
                    f"button.{'play' if plays and kind == 'roll' else kind}", who=clipped(who, _LONGEST_NAME)
                )
            ),
            str(Press.offered(kind, receipt, who)),
            primary=not at,
        )
        for who in with_players_first
        for at, kind in enumerate(_kinds(state, who))
    ]


def _kinds(state: State, who: str) -> list[Kind]:
    """The buttons of a character. What is behind each may be secret, and is shown only to whoever presses."""
    if state.waiting is not None:
        return ["react", "pass"] if state.waiting.awaits == "reaction" else ["roll"]
    if state.cast[who].held is not None:
        return ["keep", "act"]
    kinds: list[Kind] = ["roll"] if owes_a_roll(state, who) else []
    return [*kinds, "act", "end"] if state.turns is not None and state.turns.current == who else kinds
