"""Choosing the targets of an ability by a rule, such as the weakest foe (P13)."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from ....events import Ability, Joined, Rolled
from ....events.abilities import AimRule
from ....events.agenda import Aim, Retarget
from ....projections import Character
from ....text.names import name_key
from ...fields.types import MAX_NUMBER
from ..common.abilities import tests_a_defence
from ..common.dying import death_of
from ..engine.rule_set import Table
from ..engine.stage import Events, known, sheet_of
from .paying import Aiming
from .port import Told
from .table_world import TableWorld

AT_FOES = ("weakest-foe", "strongest-foe", "random-foe")
BOUNDLESS = MAX_NUMBER + 1
"""The health, and the most health, of someone who has no such resource."""


def side_of(character: Character) -> str:
    return side_on(sheet_of(character))


def side_on(sheet: Joined) -> str:
    return sheet.side or ("foes" if sheet.player is None else "players")


def are_allies(one: Character, other: Character) -> bool:
    return name_key(side_of(one)) == name_key(side_of(other))


def health_of(character: Character) -> tuple[int, int]:
    """The health that a character has left, and the most that they can have."""
    health = character.health
    return (BOUNDLESS, BOUNDLESS) if health is None else (health.current, health.maximum)


def rule_for(parts: Sequence[Ability], written: AimRule) -> AimRule:
    """The rule that an ability with these parts goes by. One that takes no target is aimed at its user."""
    return written if any(part.targets for part in parts) else "self"


def candidates(table: Table, user: Character, parts: Sequence[Ability], rule: AimRule) -> list[Character]:
    """Everyone at whom a rule may aim an ability with these parts, in the order of turns."""
    if rule == "self":
        return [user]
    cast, side = table.state.cast, name_key(side_of(user))
    seated = (cast[who] for who in table.turns().order)
    if rule in AT_FOES:
        return [one for one in seated if not one.down and name_key(side_of(one)) != side]
    return [
        one
        for one in seated
        if name_key(side_of(one)) == side
        and not death_of(table, one)
        and not (one is user and tests_a_defence(parts))
    ]


def ranked(among: Sequence[Character], rule: AimRule, preferred: Collection[str]) -> list[Character]:
    """The candidates with the best target first. Equals keep their order."""
    sign = -1 if rule == "strongest-foe" else 1
    return sorted(among, key=lambda one: (one.name not in preferred, sign * health_of(one)[0]))


def choose_targets(
    table: Table, user: Character, name: str, among: Sequence[Character], aiming: Aiming, sites: Sequence[str]
) -> Told[list[str]]:
    """Choose one target of the ability `name` for each site, as far as the candidates go."""
    if aiming.rule != "random-foe":
        return [one.name for one in ranked(among, *aiming)[: len(sites)]]
    world: TableWorld = table.world or TableWorld(table)
    left, taken, hides = [one.name for one in among], list[str](), table.state.hides
    # The size of the die tells who was preferred, which a hidden plan or a hidden foe's health may decide.
    secret = hides(user) or (bool(aiming.preferred) and any(map(hides, among)))
    for site in sites[: len(left)]:
        pool = [who for who in left if who in aiming.preferred] or left
        who = pool[0]
        if len(pool) > 1:
            planned = Rolled(user.name, "typed-in", secret=secret, attack=name, site=site, purpose="target")
            roll = world.thrown(planned, f"1d{len(pool)}", table.given.damage_faces)
            who = pool[known(roll.total) - 1]
            yield replace(roll, target=who)
        taken.append(who)
        left.remove(who)
    return taken


def retarget(table: Table, task: Retarget) -> Events:
    """Choose the target of a later part. The part is skipped if its user is down, or nobody is left."""
    job = table.agenda.jobs[task.job]
    user, name = table.state.cast[known(job.source)], job.parts[task.part].name
    among = [] if user.down else candidates(table, user, job.parts, task.rule)
    aiming, site = Aiming(task.rule, task.preferred), f"part {task.part + 1}/target"
    for target in (yield from choose_targets(table, user, name, among, aiming, [site])):
        table.agenda.tasks.append(Aim(task.job, task.part, target))
