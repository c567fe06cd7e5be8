"""A character's sheet, resources and conditions, in a few words."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ....events import Attack, Attribute, ConditionStarted, Joined, Resource
from ....projections import Character
from ....scenes.rules import RuleSet
from ..abilities import describe_condition
from ..lines import Line, Span, Tone, faint, figure, line, plain, signed, strong
from .context import method, say

_BAR = 10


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
    details = ", ".join(filter(None, (method(attack), damage, cost)))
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
    if known := [one.name for one in sheet.abilities if one.known]:
        yield "knows", ", ".join(known), True
    for field, value in (sheet.extra or {}).items():
        yield field, f"{rules.called('field', field)} {value}", True
    yield "hand_size", plain(say("sheet.hand_size", value=sheet.hand_size)), False
    yield "hidden", plain(say("sheet.hidden" if sheet.hidden else "sheet.open")), sheet.hidden
    if sheet.player is not None:
        yield "player", plain(say("sheet.player", value=sheet.player)), False


def summary(sheet: Joined, rules: RuleSet, wanted: Callable[[str], bool] | None = None) -> str:
    shown = (text for path, text, notable in entries(sheet, rules) if (wanted(path) if wanted else notable))
    return ", ".join(shown)


def condition(one: ConditionStarted, rules: RuleSet) -> Line:
    """A condition's name, and in brackets what it does and for how long."""
    does = plain(describe_condition(one, rules))
    return line(strong(one.name), faint(f" ({does})") if does else "")
