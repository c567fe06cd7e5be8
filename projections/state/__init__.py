"""Everything that the events of a scene add up to."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from ...events import (
    AbilitiesDefined,
    Ability,
    Appealed,
    Begun,
    ConditionDefined,
    EffectStarted,
    ReactionDeclared,
    SceneStarted,
    Waiting,
    Won,
)
from ...events.reveals import Reveals
from ...events.turns import Allowance
from ...text.names import name_key
from ..revisions.undo_log import UndoLog
from .challenges import Challenge
from .characters import FACE_DOWN, Card, Character, Cover, Deck
from .rolls import Roll

__all__ = ["FACE_DOWN", "Act", "Card", "Challenge", "Character", "Cover", "Deck", "Roll", "State", "Turns"]


class Act(Struct, gc=False):
    """An action or a reaction."""

    who: str
    name: str
    status: Literal["done", "pending", "broken"]
    target: str | None = None
    owed: int = 0
    begun: Begun | None = None
    """The `attack` or `use` that happens once the action is paid for."""


class Prompt(Struct, gc=False):
    """A finished action, a reaction or a trigger, while it can still be answered."""

    name: str
    who: str | None
    target: str | None
    answered_by: tuple[str, ...] = ()
    also_at: tuple[str, ...] = ()
    """The other targets of an ability that has several."""


class Turns(Struct):
    challenge: str
    seats: tuple[str, ...]
    """The order, with the places that leavers had."""
    actions: dict[str, int]
    due: tuple[str, ...] = ()
    """The places that have had no turn this round, in order."""
    round: int = 1
    current: str = ""
    effects: tuple[EffectStarted, ...] = ()
    """The running effects, each with the rounds that it has left."""
    have_begun: dict[str, None] = {}
    acted: bool = False
    """True if the current character has spent anything on an action this turn."""
    fell: bool = False
    """True if the current character has gone down during this turn, and so loses it (P5)."""
    delayed: dict[str, None] = {}
    pending: dict[str, Act] = {}
    prompts: list[Prompt] = []
    hurt: dict[str, str] = {}
    """The characters who may still answer damage that they took, each with their attacker (E11)."""
    falls: int = 0
    """How many times someone has gone down or got up, so that a fight can tell when to look at the sides."""
    allowances: dict[Allowance, int] = {}
    """How many bonus actions and reactions each character has, in rounds that count those apart."""
    spent: dict[str, tuple[Allowance, ...]] = {}
    """What each character has used of those since their turn began."""

    def left(self, who: str, allowance: Allowance) -> int:
        return self.allowances.get(allowance, 0) - self.spent.get(who, ()).count(allowance)

    @property
    def order(self) -> list[str]:
        return [who for who in self.seats if who in self.actions]


class State(Struct):
    """A scene at one step. Read it freely; only events change it."""

    started: SceneStarted
    step: int = 0
    closed: bool = False
    cast: dict[str, Character] = {}
    """Everyone who has joined, leavers included."""
    rolls: list[Roll] = []
    challenges: dict[str, Challenge] = {}
    turns: Turns | None = None
    acts: list[Act] = []
    decks: dict[str, Deck] = {}
    reactions: dict[str, ReactionDeclared] = {}
    """The declared reactions, by `name_key`."""
    conditions: dict[str, ConditionDefined] = {}
    """The declared conditions, by `name_key`."""
    abilities: tuple[AbilitiesDefined, ...] = ()
    waiting: Waiting | None = None
    """Whom a step has stopped for. Play goes on only with their answer (E9)."""
    won: Won | None = None
    """How the latest rounds ended, if a side won them."""
    covers: dict[str, Cover] = {}
    """The latest cover of everyone who has been offstage, by `name_key`."""
    offstage_events: tuple[int, int] = (0, 0)
    """The latest step that had `Offstage` events, and how many."""
    offstage_unseen: bool = False
    """True if the reader could not open one of the `Offstage` events."""
    backstage: bool = False
    """True only in the copy of a state that is handed to a rule for characters who are offstage."""

    # Indexes that keep the cost of a step flat.
    names: dict[str, str] = {}
    """The present cast's spellings, by `name_key`."""
    spellings: dict[str, str] = {}
    """The spellings of everyone who has joined, by `name_key`."""
    ids: dict[str, str] = {}
    """The challenges' spellings, by `name_key`."""
    unfinished: dict[str, int] = {}
    """The step that opened each challenge that has not ended."""

    # What `void` never rewinds.
    commitment: str | None = None
    keys_used: int = 0
    seeded: bool = False
    reveals: Reveals = field(default_factory=Reveals)
    piles_seen_at: int = -1
    """The latest step that gave away cards which are in a pile."""
    appeals: dict[int, Appealed] = {}
    """The requests for a correction that wait for an answer, by the step that they are about."""

    undo: UndoLog = field(default_factory=UndoLog)

    @property
    def declared_abilities(self) -> list[Ability]:
        """The abilities that the scene has declared, as far as the reader may see them."""
        return [ability for defined in self.abilities for ability in defined.abilities]

    @property
    def title(self) -> str:
        return self.started.title

    @property
    def rules(self) -> str:
        return self.started.rules

    @property
    def options(self) -> dict[str, str | bool | int]:
        return dict(self.started.options)

    @property
    def present(self) -> list[Character]:
        """The characters who are in play: neither gone nor offstage."""
        here = [character for character in self.cast.values() if not character.left]
        return [one for one in here if not self.is_offstage(one)] if self.covers else here

    @property
    def known_cast(self) -> list[Character]:
        """The cast as players know it, leavers included. A rule that looks at every sheet looks at these."""
        seen = (
            self.covers[name_key(name)].leaver if self.is_offstage(one) else one
            for name, one in self.cast.items()
        )
        return [one for one in seen if one is not None]

    @property
    def open_challenges(self) -> list[Challenge]:
        return [self.challenges[name] for name in sorted(self.unfinished, key=self.unfinished.__getitem__)]

    @property
    def hands(self) -> dict[str, list[str | None]]:
        """Each character's cards, in a scene that has any. A card that the reader may not see is None."""
        if not self.decks:
            return {}
        return {name: [card.name for card in character.hand] for name, character in self.cast.items()}

    @property
    def luck(self) -> dict[str, int | None]:
        return {name: None if one.withheld else one.luck for name, one in self.cast.items()}

    @property
    def characters(self) -> dict[str, Character]:
        """The characters who are in the scene, by name. The game master's include those who are offstage."""
        return {name: character for name, character in self.cast.items() if not character.left}

    def is_offstage(self, character: Character) -> bool:
        """True if players do not know of a character at all (P11)."""
        if not character.came_offstage or self.backstage:
            return False
        cover = self.covers[name_key(character.name)]
        return not self.reveals.opened(cover.step, cover.alias, None)

    def hiding_of(self, character: Character) -> bool | Literal["wholly"]:
        """A character's `hidden` as it now is, and as people write it."""
        return "wholly" if self.is_offstage(character) else self.hides(character)

    def hides(self, character: Character) -> bool:
        """True if other players are kept from knowing this character's sheet (P11)."""
        at = character.hidden_at
        return at is not None and not self.reveals.opened(at, character.name, None)

    def is_hidden(self, challenge: Challenge) -> bool:
        """True if players are kept from knowing this challenge's ND."""
        at = challenge.hidden_at
        return at > 0 and not self.reveals.opened(at, None, challenge.opened)


def without_history(state: State, also: Iterable[str] = ()) -> State:
    """A state with only what the rules need for the next steps. It shares its parts, and can void nothing.

    The challenges that it keeps are those in play, and those in `also`.
    """
    kept = {*state.unfinished, *also}
    kept.update(one.undamaged.event.challenge or "" for one in state.cast.values() if one.undamaged)
    kept.update([state.turns.challenge] if state.turns else [])
    challenges = {name: state.challenges[name] for name in kept if name}
    ids = {name_key(name): name for name in challenges}
    return replace(state, rolls=[], acts=[], challenges=challenges, ids=ids, undo=UndoLog())
