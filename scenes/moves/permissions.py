"""Who may do what at a shared table. The game master may do everything; this is about players.

The rules allow more than this does, because they trust the game master.
"""

from typing import NamedTuple

from ...events import Ability, Attack, RollEvent
from ...events.abilities import every_consequence
from ...projections import Character, State, Turns
from ...text.messages import Catalogue
from ...text.names import find_named, name_key, spelling_of
from .. import commands
from ..commands import Command
from ..dice.amounts import names_in, parse_amount
from ..refusals import Refused
from ..rules.common.abilities import abilities_on, parts_of
from ..rules.common.turns import check_able, check_standing
from ..rules.engine.optional_rules import Boost
from ..rules.engine.stage import Stage
from ..rules.installed import narration_rules

TYPED_IN = ("faces", "damage_faces", "draws")


class Forbidden(Refused):
    """A command that the rules might accept, but not from this player."""

    words = Catalogue("permissions")


class Role(NamedTuple):
    """Someone at the table: a player, or with none the game master."""

    player: str | None = None
    types_in: bool = False
    """True if a player may type in real dice and cards."""
    rolls_as_player: bool = False
    """True if a player who has no character, or several, may make an open `roll` in their own name."""

    def may(self, command: type[Command], field: str = "who") -> bool:
        if self.player is None:
            return True
        if not self.types_in and (field in TYPED_IN or command.do == "deal"):
            return False
        return command.for_players is not None and (field == "who" or field in command.for_players)

    def characters(self, state: State) -> list[str]:
        """The characters in the scene whom this role acts for."""
        return [
            character.name
            for character in state.present
            if self.player is None or name_key(character.sheet.player or "") == name_key(self.player)
        ]

    def as_on_sheets(self, state: State) -> str | None:
        """The player's name as the scene spells it."""
        sheets = (state.cast[who].sheet for who in self.characters(state))
        return self.player and next((sheet.player for sheet in sheets), self.player)

    def permitted(self, state: State, command: Command) -> Command:
        """A command as this role may send it. A player's is for one of their own characters."""
        if self.player is None:
            return command
        if command.for_players is None:
            raise Forbidden("game-master-only", what=command.do)
        fields = command.recorded()
        for field in sorted(fields.keys() - {"do", "who"}):
            if not self.may(type(command), field):
                raise Forbidden("no-typing-in" if field in TYPED_IN else "game-master-only", what=field)
        theirs = self.characters(state)
        if theirs and "who" not in type(command).model_fields:
            return command
        if isinstance(fields.get("who"), list):
            raise Forbidden("one-character-only")
        if "damage_faces" in fields and _may_roll_secret_dice(state, command):
            raise Forbidden("secret-dice")
        if "who" not in fields:
            if isinstance(command, commands.Pass) and state.waiting and state.waiting.who in theirs:
                theirs = [state.waiting.who]
            if len(theirs) != 1:
                if self.rolls_as_player and isinstance(command, commands.Roll) and not command.secret:
                    return command
                raise Forbidden("name-your-character")
            command = command.model_copy(update={"who": theirs[0]})
        if (who := spelling_of(fields.get("who") or theirs[0], theirs)) is None:
            raise Forbidden("not-your-character", who=fields["who"])
        return _within_reach(state, state.cast[who], command)


def _within_reach(state: State, character: Character, command: Command) -> Command:
    """A player's command for their character, unless it would do what only the game master may."""
    match command:
        case commands.Change(by=str()):
            raise Forbidden("no-formula")
        case commands.Change(by=int(by)) if by > 0:
            raise Forbidden("spending-only")
        case commands.Help() | commands.Test(target=str()) | commands.Play(target=str()):
            check_able(Stage(state), character)
        case commands.Use() if ability := find_named(command.name, abilities_on(character.sheet)):
            check_may_use(state, character, ability)
        case commands.Attack():
            check_may_strike(state, character)
        case commands.Boost() if boost := find_named(command.name, narration_rules(state.started).boosts):
            check_may_boost(boost)
        case commands.DeathSave() if state.turns is None or character.name not in state.turns.actions:
            check_may_save_now(state)
        case commands.Damage():
            return _damage(state, character, command)
        case commands.EndTurn(next=str(chosen)) if name_key(chosen) == name_key(character.name):
            raise Forbidden("next-is-another")
        case _:
            pass
    return command


def _may_roll_secret_dice(state: State, command: Command) -> bool:
    """True if a step may roll a formula that is kept from players, whose faces would then give it away.

    Only what all can see counts, so that the refusal tells nothing.
    """
    if (waiting := state.waiting) is not None and waiting.agenda is not None:
        sources = (state.cast[job.source] for job in waiting.agenda.jobs if job.source)
        return any(job.hidden or job.secret for job in waiting.agenda.jobs) or any(map(state.hides, sources))
    challenge = state.challenges.get(state.ids.get(name_key(getattr(command, "challenge", None) or ""), ""))
    if isinstance(command, commands.EndTurn | commands.Delay) or (
        challenge and challenge.kind == "initiative"
    ):
        # As a turn starts, conditions roll their dice, and a sheet may roll to recharge.
        return any(state.hides(who) or any(one.hidden for one in who.conditions) for who in state.present)
    return challenge is not None and state.is_hidden(challenge)


def check_may_boost(boost: Boost) -> None:
    """Refuse a boost that costs nothing, since it could be repeated until any roll succeeded."""
    if not any((boost.uses or {}).values()):
        raise Forbidden("free-boost", name=boost.name)


def check_may_save_now(state: State) -> None:
    """Refuse a death save out of turn in a fight, or all of them could be made before anyone else acted."""
    if state.turns is not None or _order_is_being_rolled(state):
        raise Forbidden("death-save-in-turn")


def _order_is_being_rolled(state: State) -> bool:
    return any(one.kind == "initiative" for one in state.open_challenges)


def check_may_use(state: State, character: Character, ability: Ability) -> None:
    """Hold an ability that harms to the limits of an attack."""
    if any(harms(state, part) for part in parts_of(ability, list(abilities_on(character.sheet)))):
        check_may_strike(state, character)


def harms(state: State, ability: Ability) -> bool:
    """True if an ability is rolled against its target, takes something from them, or leaves them helpless."""
    if not ability.targets:
        return False
    on_target = list(every_consequence([one for one in ability.then if one.to != "self"]))
    declared = [state.conditions.get(name_key(one.condition or "")) for one in on_target]
    terms = [*on_target, *(one.terms for one in declared if one)]
    falling = every_consequence([*on_target, *(tick for one in terms for tick in one.each_turn or ())])
    return (
        bool(ability.test or ability.save)
        or any(one.helpless for one in terms)
        or any(
            one.kind in ("damage", "save", "release") or str(one.change).startswith("-") for one in falling
        )
    )


def check_may_strike(state: State, character: Character) -> None:
    """Refuse a blow from someone who is down or helpless, or before the order of turns has been settled."""
    check_able(Stage(state), character)
    if _order_is_being_rolled(state):
        raise Forbidden("order-first")


def harmful_attacks(state: State, character: Character, test: RollEvent) -> list[Attack]:
    """The attacks whose damage a player may deal after this test. Refused out of their turn."""
    check_may_strike(state, character)
    if state.turns is not None and not _was_set_in_these_rounds(state, state.turns, test.challenge):
        if state.turns.current != character.name:
            raise Refused("not-your-turn", who=character.name, current=state.turns.current)
        if test.attack is None:  # A bare test costs no action, so it could be repeated without end.
            raise Forbidden("attack-in-rounds")
    return [one for one in character.sheet.attacks if one.damage and test.attack in (None, one.name)]


def _was_set_in_these_rounds(state: State, turns: Turns, challenge: str | None) -> bool:
    """True for a challenge that was set during rounds. Its winner may strike, in or out of turn."""
    return (
        challenge is not None
        and state.challenges[challenge].opened > state.challenges[turns.challenge].opened
    )


def those_hit(state: State, test: RollEvent) -> list[str]:
    """The target of a test, or the characters whom its roller beat in a challenge."""
    challenge = state.challenges.get(test.challenge or "")
    if challenge is None or challenge.winner != test.who:
        return [test.target] if test.target else []
    return [who for who in challenge.terms.who if who != test.who]


def _damage(state: State, character: Character, command: commands.Damage) -> commands.Damage:
    """Damage that falls on nobody is only a roll. Any other is the sheet's, and falls on whoever was hit."""
    check_standing(character)
    test = character.undamaged and character.undamaged.event
    if test is None or (target := command.target or test.target) is None:
        return command
    if isinstance(target, list) or name_key(target) not in map(name_key, those_hit(state, test)):
        raise Forbidden("not-the-one-hit", who=target)
    attacks = harmful_attacks(state, character, test)
    for attack in attacks:
        same_dice = test.attack is not None if command.dice is None else _is_damage_of(attack, command.dice)
        if same_dice and name_key(command.type or attack.type or "") == name_key(attack.type or ""):
            return command if command.dice is None else command.model_copy(update={"type": attack.type})
    choices = ", ".join(" ".join(filter(None, (one.damage, one.type))) for one in attacks)
    raise Forbidden("sheets-damage-only", choices=choices)


def _is_damage_of(attack: Attack, formula: str) -> bool:
    """True if a formula is an attack's damage, however it is spaced or capitalised."""
    return attack.damage is not None and _canonical(formula) == _canonical(attack.damage)


def _canonical(formula: str) -> str:
    return name_key(formula).replace(" ", "") if names_in(formula) else str(parse_amount(formula))
