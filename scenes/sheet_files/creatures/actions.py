"""The abilities of one action: what its prose says, and else what its data does."""

import re

from ...rules.common.sheets import Fields
from . import prose
from .prose import MANY_TARGETS, RANGED, Reading
from .shapes import Action, Damage


def read_action(action: Action) -> Reading:
    """An action's abilities. There are none if it is only prose."""
    text = prose.tidied(action.desc)
    if reading := prose.read_attack(text) or _bare_attack(action, text):
        _add_listed_damage(reading, action, text)
    elif reading := prose.read_save(text, expected=action.dc is not None) or _bare_save(action, text):
        _add_damage_of_save(reading, action, text)
    return reading or prose.read_boon(text) or Reading(whole=False)


def options_of(action: Action) -> list[Action]:
    """The things that an action chooses among, such as two breaths, each with its paragraph of the prose."""
    options = [one for one in (*action.choices, *action.attacks) if one.name.strip()]
    paragraphs = {one.partition(".")[0].strip(" *_").casefold(): one for one in action.desc.splitlines()}
    return [
        one.model_copy(update={"desc": paragraphs.get(one.name.casefold(), "").partition(".")[2] or one.desc})
        for one in options
    ]


def is_disputed(action: Action, reading: Reading) -> bool:
    """True if the data gives other numbers, or another type of damage, than the prose that was followed."""
    text, usual = prose.tidied(action.desc), reading.forms.get("", {})
    listed = [one for entry in action.damage for one in entry.choices]
    told, saves = prose.damages_in(text), prose.saves_in(text)
    harms = [one for one in usual.get("then", ()) if "damage" in one]
    halves = action.dc is not None and action.dc.success_type == "half"
    return bool(
        ("test" in usual and action.attack_bonus not in (None, usual["test"]["bonus"]))
        or (told and any(_consequence(one) not in told for one in listed))
        or (saves and any(one.dc and one.dc.check not in saves for one in (action, *listed)))
        or ("save" in usual and action.dc and harms and halves != ("half" in harms[0]))
    )


def _bare_attack(action: Action, text: str) -> Reading | None:
    """An attack whose prose has no known form. The data gives a bonus of 0 to much that is no attack."""
    if action.attack_bonus is None or not (action.attack_bonus or "to hit" in text or not text):
        return None
    if action.dc is not None and text and "hit" not in text:
        return None
    test = {"bonus": action.attack_bonus} | ({"ranged": True} if text.startswith(RANGED) else {})
    return Reading({"": {"test": test, "then": []}}, whole=not text)


def _bare_save(action: Action, text: str) -> Reading | None:
    if action.dc is None:
        return None
    return Reading({"": {"save": action.dc.check, "targets": MANY_TARGETS, "then": []}}, whole=not text)


def _consequence(damage: Damage) -> Fields:
    return {"damage": damage.damage_dice} | (
        {"type": damage.damage_type.lower()} if damage.damage_type else {}
    )


def _sentence_with(damage: Damage, text: str) -> str | None:
    """The first sentence of the prose that names these dice."""
    spaced = " ?".join(map(re.escape, damage.damage_dice or ""))
    dice = re.compile(rf"\b{spaced}\b(?! ?[-+] ?\d)")
    return next(filter(dice.search, text.split(". ")), None)


def _add_listed_damage(reading: Reading, action: Action, text: str) -> None:
    """Give a hit the damage of the data that its prose did not give, unless the prose may limit it."""
    given = [one for form in reading.forms.values() for one in form["then"]]
    has_damage, has_save = (any(key in one for one in given) for key in ("damage", "save"))
    for at, (first, *others) in enumerate(filter(None, (entry.choices for entry in action.damage))):
        if first.dc is not None and not has_save:
            harm = _consequence(first) | ({"half": True} if first.dc.success_type == "half" else {})
            _add(reading, {"save": first.dc.check, "then": [harm]}, {})
        elif first.dc is None and not has_damage and _comes_with_any_hit(first, at, text):
            labels = ((one.notes or one.damage_type or one.damage_dice or "").lower() for one in others)
            _add(reading, _consequence(first), dict(zip(labels, map(_consequence, others), strict=True)))


def _comes_with_any_hit(damage: Damage, place: int, text: str) -> bool:
    return _sentence_with(damage, text) is None or (place == 0 and prose.starts_with_damage(text))


def _add(reading: Reading, usual: Fields, others: dict[str, Fields]) -> None:
    """Add a consequence to every form of an ability, and make a new form for each of the `others`."""
    before = reading.forms[""]
    for label, form in (dict.fromkeys(others, before) | reading.forms).items():
        reading.forms[label] = form | {"then": [*form["then"], others.get(label, usual)]}


def _add_damage_of_save(reading: Reading, action: Action, text: str) -> None:
    """Give a save the damage of the data that its prose did not give, if a failure is what brings it."""
    if action.dc is None or any("damage" in one for one in reading.forms[""]["then"]):
        return
    half = {"half": True} if action.dc.success_type == "half" else {}
    for first, *others in filter(None, (entry.choices for entry in action.damage)):
        if half or "fail" in (_sentence_with(first, text) or "fail"):
            _add(reading, _consequence(first) | half, {})
            reading.whole &= not others
