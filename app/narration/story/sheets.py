"""A character's sheet, resources and conditions, in a few words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, cast

from msgspec.structs import replace

from ....events import Attack, Attribute, ConditionStarted, Joined, Resource
from ....projections import Character
from ....scenes.rules import RuleSet
from ..abilities import describe_condition, titled, translated, with_sign
from ..lines import Line, Span, Tone, faint, figure, line, plain, signed
from .context import method, say
from .dying import death_saves, is_dying

_BAR = 10
_MOST_NOTES = 4


def rating(attribute: Attribute) -> str:
    return f"d{attribute.sides}{attribute.value:+}" if attribute.sides else figure(attribute.value)


def amount(resource: Resource) -> str:
    return f"{resource.name} {resource.current}/{resource.maximum}"


def health_tone(health: Resource) -> Tone:
    if 2 * health.current > health.maximum:
        return "good"
    return "notice" if 4 * health.current > health.maximum else "bad"


def health_bar(health: Resource) -> Line:
    filled = -(-_BAR * health.current // health.maximum)
    return line(Span("█" * filled, health_tone(health)), faint("·" * (_BAR - filled)))


def _attack(attack: Attack) -> str:
    damage = " ".join(filter(None, (attack.damage, attack.type)))
    cost = "" if attack.cost == 1 else plain(say("actions", count=attack.cost))
    ranged = plain(say("sheet.ranged")) if attack.ranged else ""
    details = ", ".join(filter(None, (method(attack), ranged, damage, cost)))
    return f"{attack.name} ({details})" if details else attack.name


def current_sheet(character: Character) -> Joined:
    """A character's sheet, with the luck and the resources that they have now."""
    sheet = character.sheet
    return replace(sheet, luck_spent=sheet.luck - character.luck, resources=character.resources)


def entries(sheet: Joined, rules: RuleSet) -> Iterator[tuple[str, str, bool]]:
    """Each path that an edit can name, its words, and whether it is worth saying unasked."""
    yield from ((f"attributes.{one.name}", f"{one.name} {rating(one)}", True) for one in sheet.attributes)
    yield from ((f"skills.{one.name}", f"{one.name} {figure(one.level)}", True) for one in sheet.skills)
    for one in sheet.resources:
        text = f"{one.name} {one.maximum}" if one.current == one.maximum else amount(one)
        yield f"resources.{one.name}", text, True
    for field in ("defence", "reduction", "resists", "vulnerable", "immune", "luck", "extra_actions", "side"):
        if (value := getattr(sheet, field)) is not None:
            shown = signed(value) if field == "extra_actions" else value if value != () else "—"
            if field == "luck" and sheet.luck_spent:
                shown = f"{sheet.luck - sheet.luck_spent}/{sheet.luck}"
            yield field, plain(say(f"sheet.{field}", value=shown)), bool(value) or field == "defence"
    yield from ((f"attacks.{one.name}", _attack(one), True) for one in sheet.attacks)
    yield from ((f"abilities.{one.name}", one.name, True) for one in sheet.abilities if not one.known)
    if known := [translated(one.name, rules) for one in sheet.abilities if one.known]:
        yield "knows", ", ".join(known), True
    yield "plan", _plan(sheet, rules), bool(sheet.plan)
    for field, value in (sheet.extra or {}).items():
        if rules.further(sheet, field) is None:
            yield field, f"{rules.called('field', field)} {_plainly(value)}", True
        else:
            is_notable = (bool(value) or value is False) and field != "caveats"  # Those come as warnings.
            yield field, _further(field, value, rules), is_notable
    yield "hand_size", plain(say("sheet.hand_size", value=sheet.hand_size)), False
    yield "hidden", plain(say("sheet.hidden" if sheet.hidden else "sheet.open")), sheet.hidden
    if sheet.player is not None:
        yield "player", plain(say("sheet.player", value=sheet.player)), False


def _plan(sheet: Joined, rules: RuleSet) -> str:
    """A plan's entries in their order. The weakest foe is the usual target, and goes unsaid."""
    told: list[str] = []
    for entry in sheet.plan:
        text = translated(entry.use, rules)
        if entry.target != "weakest-foe":
            text = plain(say(f"plan.{entry.target}", name=text))
        told.append(text if entry.when is None else plain(say("plan.when", deed=text, when=entry.when)))
    return plain(say("sheet.plan", value=" / ".join(told)) if told else say("sheet.no-plan"))


def _further(field: str, value: Any, rules: RuleSet) -> str:
    """One of the further fields that a sheet has in most games (G10). Notes are only named."""
    match field:
        case "saves" if value:
            shown = ", ".join(f"{name} {with_sign(amount)}" for name, amount in value.items())
        case "unaffected" if value:
            shown = ", ".join(translated(name, rules) for name in value)
        case "notes" if value:
            shown = ", ".join([*value][:_MOST_NOTES] + ["…"] * (len(value) > _MOST_NOTES))
        case "death_saves":
            return plain(say("sheet.death_saves" if value else "sheet.no-death_saves"))
        case _:
            shown = _plainly(value)
    key = f"sheet.{field}"
    return plain(say(key, value=shown)) if key in say.words else f"{rules.called('field', field)} {shown}"


def _plainly(value: object) -> str:
    """Any value that a sheet can hold, without the brackets and quotes of its notation."""
    if isinstance(value, bool):
        return plain(say("yes" if value else "no"))
    if isinstance(value, Mapping):
        pairs = cast("Mapping[str, object]", value).items()
        return ", ".join(f"{key} {_plainly(one)}" for key, one in pairs) or "—"
    if isinstance(value, list | tuple):
        return ", ".join(_plainly(one) for one in cast("Sequence[object]", value)) or "—"
    return "—" if value is None else str(value)


def notes_on(sheet: Joined, rules: RuleSet) -> Mapping[str, str]:
    """The texts on a sheet that no rule acts on, by their names."""
    return rules.further(sheet, "notes") or {}


def summary(sheet: Joined, rules: RuleSet, wanted: Callable[[str], bool] | None = None) -> str:
    shown = (text for path, text, notable in entries(sheet, rules) if (wanted(path) if wanted else notable))
    return ", ".join(shown)


def condition(one: ConditionStarted, rules: RuleSet) -> Line:
    """A condition's name, and in brackets what it does and for how long."""
    does = plain(describe_condition(one, rules))
    so_far = death_saves(one, rules) if is_dying(one.name, rules) else []
    return line(titled(one.name, rules), faint(f" ({does})") if does else "", " " if so_far else "", so_far)
