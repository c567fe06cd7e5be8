"""What was accepted, and may be a slip all the same."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ...events import (
    Carried,
    Edited,
    Event,
    Joined,
    Opened,
    ReactionDeclared,
    RollEvent,
    SceneStarted,
    StepTaken,
    TurnStarted,
    unwrapped,
)
from ...projections import State
from ...text.keywords import SHARED, Keyword
from ...text.messages import Catalogue, Message
from ...text.names import find_named, spelling_of
from ..commands import COMMANDS, Fight
from ..commands.characters import Caveats
from ..dice.expressions import Node
from ..dice.typed import unused_faces
from ..refusals import Malformed, Refused, misspelt
from .common.abilities import abilities_on
from .common.bonuses import skills_in_cast
from .engine.rule_set import RuleSet
from .fight import unused_abilities
from .game_files.file_game import FileGame
from .installed import narration_rules, rules_of
from .kinds.initiative import Initiative
from .stray_names import NAMING, nobody_has_skill, stray_names

words = Catalogue("warnings")

_BARE_NUMBERS = re.compile(r"\s*[0-9]+\s*([-–]\s*[0-9]+\s*)?")
_FACES = re.compile(r"([1-9])(\s*[-–]\s*[1-9])?")


def warnings_of(events: Iterable[Event], after: State) -> Iterator[Message]:
    """What may be a slip in a step: names that match nothing in the scene, or sheets from another game.

    A reader from whom a sheet is withheld gets none about names, as it would tell what that sheet lacks.
    """
    starting, events = False, list(events)
    yield from _unused_faces(events)
    for event in events:
        if isinstance(event, SceneStarted):
            starting = True
            yield from game_warnings(narration_rules(event))
        elif isinstance(event, Carried):
            yield from _other_game(event, after)
            return  # The reactions that come along were declared, and warned of, in the other scene.
        elif isinstance(event, Opened) and _sees_every_sheet(after):
            yield from _skills_nobody_has(event, after)
            yield from _bonus_actions_not_given(event, after)
        elif isinstance(event, ReactionDeclared) and _sees_every_sheet(after):
            if not (starting and event.name in narration_rules(after.started).reactions):
                yield from _prompts_nobody_makes(event, after, starting=starting)
        elif isinstance(event, Joined) and not event.seals:
            yield from _slips_on_a_sheet(event, narration_rules(after.started))
    yield from _idle_in_a_fight(events, after)
    yield from _caveats(events, after)
    if any(type(event) in NAMING for event in events) and _sees_every_sheet(after):
        yield from stray_names(events, after, narration_rules(after.started))


def game_warnings(rules: RuleSet) -> Iterator[Message]:
    """A warning for each condition of a game file that is a bare number, such as `19` or `7-9`.

    Any number but 0 holds, so it is always true. `true` and `false` come to 1 and 0, and are meant so.
    """
    if isinstance(rules, FileGame):
        rolls = rules.rolls
        for line in (rolls.high, rolls.low, *(one.when for one in (*rolls.bands, *rolls.dice))):
            if line and _BARE_NUMBERS.fullmatch(line.written) and line.value({}) not in (0, 1):
                yield words("always-holds", line=line.quote)
            elif line and any(map(_is_or_a_number, line.expression.tree.walk())):
                yield words("or-a-number", line=line.quote)


def _is_or_a_number(node: Node) -> bool:
    """True for the slip in `dice == 19 or 20`."""
    return node.sign == "or" and node.operands[0].sign == "==" and node.operands[1].sign.isdecimal()


def _unused_faces(events: Sequence[Event]) -> Iterator[Message]:
    """A warning for typed faces that no roll took (E5). A reader who may not see every face gets none."""
    if not events or not isinstance(taken := events[0], StepTaken) or taken.command["do"] not in COMMANDS:
        return
    if not any(isinstance(event, StepTaken | RollEvent) and event.seals for event in events):
        for field, faces in unused_faces(taken.command, events).items():
            if faces:
                yield words("unused-faces", field=Keyword(field, "field"), faces=faces, count=len(faces))


def _idle_in_a_fight(events: Sequence[Event], state: State) -> Iterator[Message]:
    """A warning for each character whose turns a `fight` passed, with abilities but no attack and no plan.

    A reader from whom the tactics are sealed gets none, as those may hold a plan.
    """
    if not events or not isinstance(taken := events[0], StepTaken) or taken.command["do"] != Fight.do:
        return
    names = dict.fromkeys(event.who for event in events if isinstance(event, TurnStarted) and not taken.seals)
    unarmed = [one for one in map(state.cast.__getitem__, names) if not one.sheet.attacks]
    with suppress(Malformed):  # The audit reports a command that these rules would not take.
        command = Fight.read({"tactics": taken.command.get("tactics")}, Fight.do)
        yield from (words("idle-in-a-fight", who=who) for who in unused_abilities(unarmed, [command]))


def _caveats(events: Sequence[Event], state: State) -> Iterator[Message]:
    """What will not run by itself, on the sheets that join. Copies of one sheet are listed together."""
    bearers: dict[tuple[tuple[str, tuple[str, ...]], ...], list[str]] = {}
    for sheet in map(unwrapped, events):
        if type(sheet) is Joined and sheet.extra:
            with suppress(Malformed):  # The audit reports a sheet that these rules would not write.
                caveats = Caveats.read(
                    narration_rules(state.started).further(sheet, "caveats") or {}, "caveats"
                )
                listed = tuple((kind, tuple(names)) for kind, names in caveats if names)
                bearers.setdefault(listed, []).append(sheet.who)
    for listed, who in bearers.items():
        for kind, names in listed:
            yield words(f"caveat.{kind}", who=who if len(who) < 4 else f"{who[0]} … {who[-1]}", names=names)


def _other_game(carried: Carried, state: State) -> Iterator[Message]:
    if carried.rules is not None:
        yield words("carried-from-another-game", scene=carried.scene, theirs=carried.rules, ours=state.rules)


def _sees_every_sheet(state: State) -> bool:
    return not any(one.withheld for one in state.cast.values())


def _skills_nobody_has(terms: Opened, state: State) -> Iterator[Message]:
    """A warning for each skill that a new challenge names, and that counts 0 for everyone (T2)."""
    if (rules := rules_of(state.started)) is None:
        return
    for skill in _skills_named(rules, terms):
        if spelling_of(skill, skills := skills_in_cast(state)) is None:
            yield nobody_has_skill(skill, skills)


def _bonus_actions_not_given(terms: Opened, state: State) -> Iterator[Message]:
    """A warning for an ability that takes a bonus action, as an initiative opens that gives none (G9)."""
    if terms.kind == Initiative.name and not terms.settings.get("bonus_actions"):
        sheets = (state.cast[who].sheet for who in terms.who if who in state.cast)
        found = ((sheet.who, one.name) for sheet in sheets for one in sheet.abilities if one.bonus_action)
        for who, name in islice(found, 1):
            yield words("no-bonus-actions", who=who, name=name, field=Keyword("bonus_actions", "field"))


def _slips_on_a_sheet(sheet: Joined, rules: RuleSet) -> Iterator[Message]:
    """Warnings for fields that will not do what they seem to. An edit gets those of what it changes."""

    def is_written(field: str) -> bool:
        return not isinstance(sheet, Edited) or any(path.partition(".")[0] == field for path in sheet.changed)

    who, resources = sheet.who, sheet.resources
    if rules.health and resources and is_written("resources") and not find_named(rules.health, resources):
        yield words("other-health", who=who, health=rules.health, name=resources[0].name)
    if rules.dying is None and rules.further(sheet, "death_saves") and is_written("death_saves"):
        yield words("no-death-saves", field=Keyword("death_saves", "field"), rules=rules.name)
    recharge: dict[str, int | str] = (is_written("recharge") and rules.further(sheet, "recharge")) or {}
    for name, amount in recharge.items():
        if (resource := find_named(name, resources)) and _is_meant_as_a_roll(amount, resource.maximum):
            yield words("recharge-without-dice", name=resource.name, amount=amount)


def _is_meant_as_a_roll(amount: int | str, most: int) -> bool:
    """True for a recharge that seems to name faces of a die: `5-6`, or a `5` that is more than the most."""
    faces = _FACES.fullmatch(str(amount))
    return faces is not None and (bool(faces[2]) or int(faces[1]) > most)


def _prompts_nobody_makes(reaction: ReactionDeclared, state: State, *, starting: bool) -> Iterator[Message]:
    """A warning for each name in a reaction's `on` that is neither an attack's nor a reaction's (R6).

    A scene starts with reactions to what its later steps bring, so there only the word `attack` is suspect.
    """
    attacks = dict.fromkeys(attack.name for one in state.present for attack in abilities_on(one.sheet))
    known = [*attacks, *(one.name for one in state.reactions.values())]
    for name in reaction.on:
        if spelling_of(name, known) is None and (not starting or SHARED.english("do", name, ("attack",))):
            hints = misspelt(name, attacks)
            choices = hints.get("nearest") or hints["choices"]
            key = "matches-no-attack-of" if choices else "matches-no-attack"
            yield words(key, reaction=reaction.name, name=name, attacks=choices)


def _skills_named(rules: RuleSet, terms: Opened) -> Iterable[str]:
    try:
        kind = rules.kind_named[terms.kind]
        return filter(None, dict.fromkeys(kind.named(terms, who).skill for who in terms.who))
    except (KeyError, Refused):  # The log is not as these rules would write it, which the audit reports.
        return ()
