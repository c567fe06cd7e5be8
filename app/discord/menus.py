"""From a button to a command: the private menus in which someone picks a move and fills in its blanks."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ...projections import Character, State
from ...scenes.lines import localised_line
from ...scenes.moves import Blank, Move, Role, ability_in, moves
from ...scenes.rules import RuleSet, narration_rules
from ...text import Keyword
from ..narration import Line, plain
from ..narration.abilities import describe, titled
from ..narration.lines import line, name, strong
from ..narration.story.faces import card
from .errors import BotError, say, words
from .presses import LONGEST_FIELD, MOST_ANSWERS, Kind, Press, digest, opening_a_form
from .settings import Button

_MOST_CHOICES = 20
"""Four rows of buttons, which leaves one for a list to pick several from."""
_DOES: dict[Kind, tuple[str, ...]] = {
    "react": ("react",),
    "pass": ("pass",),
    "keep": ("settle",),
    "end": ("end-turn",),
}
_ASKS_FIRST = ("act", "react")
"""The buttons that do not say what they will do, so they show even a single move before making it."""


class Several(NamedTuple):
    """A list from which up to `most` of a menu's choices are picked together."""

    id: str
    labels: list[str]
    most: int


class Reply(NamedTuple):
    """A private answer. With buttons, it is a menu."""

    lines: list[Line]
    buttons: Sequence[Button] = ()
    several: Several | None = None
    markdown: Sequence[str] = ()
    """Further lines, which hold mentions and so are already escaped."""


class _Question(NamedTuple):
    blank: Blank
    heading: Line
    choices: Sequence[tuple[str, str | None]]
    """Each label, and its value. With None, the field is left out."""
    most: int = 1


def follow(
    press: Press, state: State, character: Character, role: Role, text: str | None
) -> Reply | dict[str, Any]:
    """The next menu, or the command once nothing is left to fill in.

    `state` is the one that the presser saw, and `text` is what they typed into a form.
    """
    rules = narration_rules(state.started)
    open_moves = {
        digest(move): move for move in moves(state, role) if _fits(move, press.kind, character, rules)
    }
    if not open_moves:
        raise BotError("no-such-move", who=character.name)
    if not press.move and (len(open_moves) > 1 or press.kind in _ASKS_FIRST):
        return _of_moves(press, open_moves, state, character)
    press = press._replace(move=press.move or next(iter(open_moves)))
    if (move := open_moves.get(press.move)) is None:
        raise BotError("old-button")
    command = {**move.command, "who": character.name, **_defaults(move)}
    # An answer can narrow the questions that follow it.
    for at, picked in enumerate(press.answers):
        for question in islice(_questions(move.asked(command), character, rules), at, at + 1):
            _fill(command, question, picked)
    questions = list(_questions(blanks := move.asked(command), character, rules))
    asked = {question.blank.name for question in questions} | command.keys()
    typed = [blank.name for blank in blanks if blank.required and blank.name not in asked]
    if len(typed) > 1 or len("".join(typed)) > LONGEST_FIELD or len(questions) > MOST_ANSWERS:
        fields = [f"{Keyword(field, 'field').localised()}=…" for field in typed]
        return Reply(
            [say("type-it", line=strong(" ".join(["/do", localised_line(command, rules), *fields])))]
        )
    if len(press.answers) < len(questions):
        return _of_choices(press, _title(move, rules), questions[len(press.answers)])
    if typed and text is None:
        label = str(words("type", field=Keyword(typed[0], "field").localised()))
        return Reply([line(strong(_title(move, rules)))], [Button(label, opening_a_form(press, typed[0]))])
    return command | dict.fromkeys(typed, text)


def _fits(move: Move, kind: Kind, character: Character, rules: RuleSet) -> bool:
    actors = next((blank.choices for blank in move.blanks if blank.name == "who"), None)
    if not move.due or character.name not in (actors or [move.command.get("who")]):
        return False
    if kind == "act":
        return move.command["do"] not in (*_DOES["end"], *_DOES["keep"])
    return move.command["do"] in _DOES.get(kind, (rules.attempt.do, "deal"))


def _defaults(move: Move) -> dict[str, Any]:
    given = (blank for blank in move.blanks if blank.default and (blank.required or blank.shape == "flag"))
    return {blank.name: blank.default for blank in given}


def _questions(blanks: Sequence[Blank], character: Character, rules: RuleSet) -> Iterator[_Question]:
    """What must be picked for a move. A skill that is left open is asked for too, or it would go unused."""
    for blank in blanks:
        is_asked = blank.required or (blank.name in ("skill", "cards") and not blank.seldom)
        if blank.name == "who" or blank.default or not is_asked:
            continue
        if not (choices := _choices(blank, character)):
            continue
        heading = line(str(words("pick", field=Keyword(blank.name, "field").localised())))
        if blank.shape == "each":
            yield from (
                _Question(blank, say("pick-for", part=titled(one, rules)), choices) for one in blank.parts
            )
        elif blank.shape in ("many", "cards"):
            yield _Question(blank, heading, choices, blank.most or len(choices))
        elif blank.shape == "one":
            yield _Question(
                blank, heading, choices if blank.required else [(str(words("none")), None), *choices]
            )


def _choices(blank: Blank, character: Character) -> list[tuple[str, str | None]]:
    if blank.shape == "cards":
        return [(card(held.name).text, held.name) for held in character.hand]
    rated = {"attribute": character.sheet.attributes, "skill": character.sheet.skills}.get(blank.name, ())
    return [(choice, choice) for choice in blank.choices or [one.name for one in rated]]


def _fill(command: dict[str, Any], question: _Question, picked: int) -> None:
    field = question.blank.name
    values = [
        value for at, (_, value) in enumerate(question.choices) if picked >> at & 1 and value is not None
    ]
    if question.blank.shape != "one":
        command[field] = [*command.get(field, ()), *values]
    elif values:
        command[field] = values[0]


def _title(move: Move, rules: RuleSet) -> str:
    """What a move is called, such as `attack: Sword`."""
    named = move.command.get("name")
    subject = move.command.get("challenge") if named is None else str(rules.translated(named))
    deed = Keyword(move.command["do"], "do").localised().replace("-", " ").capitalize()
    return deed if subject is None else str(words("move", deed=deed, subject=subject))


def _of_moves(press: Press, open_moves: dict[str, Move], state: State, character: Character) -> Reply:
    rules, shown = narration_rules(state.started), list(open_moves.items())[:_MOST_CHOICES]
    lines = [say("pick-move", who=name(character.name))]
    for _, move in shown:
        if (ability := ability_in(move, state)) is not None:
            does = plain(describe(ability, rules, state.conditions))
            lines.append(say("move", deed=strong(rules.translated(ability.name)), subject=does))
    buttons = [Button(_title(move, rules), str(press._replace(move=key))) for key, move in shown]
    return Reply([*lines, *_left_out(len(open_moves))], buttons)


def _of_choices(press: Press, title: str, question: _Question) -> Reply:
    labels = [label for label, _ in question.choices[:_MOST_CHOICES]]
    buttons = [Button(label, str(press.answered(at))) for at, label in enumerate(labels)]
    most = min(question.most, len(labels))
    lines = [line(strong(title)), question.heading, *_left_out(len(question.choices))]
    return Reply(lines, buttons, Several(str(press), labels, most) if most > 1 else None)


def _left_out(count: int) -> list[Line]:
    return [say("more-choices", count=count - _MOST_CHOICES)] if count > _MOST_CHOICES else []
