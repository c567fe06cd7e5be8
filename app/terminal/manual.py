"""What `help` says at the prompt."""

from collections.abc import Iterable, Iterator

from ...events import Ability
from ...projections import State
from ...scenes.fields import unquote
from ...scenes.lines import offered_fields, playable_commands, plays_cards, typed_commands, usage_line
from ...scenes.rules import RuleSet, abilities_on, lexicon_of, rule_set_names
from ...text import loose_key
from ..narration.abilities import describe, describe_boost, describe_condition, translated
from ..narration.lines import Line, faint, joined, line, plain, strong
from ..narration.story.dying import is_dying
from ..narration.story.sheets import notes_on
from .output import say, words

_HEADINGS = ("typed-as", "needs", "may-have", "rules", "kinds", "boosts", "example")


def purpose(word: str, rules: RuleSet | None) -> str:
    """What a command or an aside is for. A game words its own under the same key, or in their docstrings."""
    key = f"about.{word}"
    if (about := words(key) if key in words else rules and rules.say(key)) is not None:
        return str(about)
    return (typed_commands(rules)[word].__doc__ or "").strip().partition("\n")[0]


def overview(rules: RuleSet | None, asides: Iterable[str]) -> Iterator[Line]:
    commands = playable_commands(rules)
    spoken = {word: lexicon_of(rules).spoken("do", word) for word in (*commands, *asides)}
    width = max(map(len, spoken.values())) + 1
    rows = [line(strong(typed.ljust(width)), purpose(word, rules)) for word, typed in spoken.items()]
    yield from (*rows[: len(commands)], [], say("asides", "faint"), *rows[len(commands) :])
    yield from ([], say("keys"))


def details(word: str, rules: RuleSet | None) -> Iterator[Line]:
    lexicon, fields = lexicon_of(rules), offered_fields(typed_commands(rules)[word], rules)
    yield line(purpose(word, rules))
    yield _row("typed-as", [usage_line(word, rules)])
    for heading, needed in (("needs", True), ("may-have", False)):
        # What only some kinds of challenge need is not needed by all.
        own = typed_commands(rules)[word].model_fields
        if names := [name for name in fields if (name in own and own[name].is_required()) == needed]:
            yield _row(heading, (lexicon.spoken("field", name) for name in names))
    if word == "start":
        yield _row("rules", [*rule_set_names(), str(words("or-a-file"))])
    elif word == "boost" and rules is not None and rules.boosts:
        yield _row("boosts", (translated(one.name, rules) for one in rules.boosts))
    elif word == "open" and rules is not None:
        yield _row("kinds", (lexicon.spoken("word", kind) for kind in rules.kind_named))
    yield from example(word, rules)


def described(topic: str, state: State, rules: RuleSet) -> Iterator[Line]:
    """What each ability, condition, boost or note of a name says. The name may come after its owner's."""
    key = loose_key(unquote(topic).replace('"', ""))
    owners: dict[tuple[str, str], list[str | None]] = {}
    told: dict[tuple[str, str], Line] = {}
    for owner, name, text in _descriptions(key, state, rules):
        owners.setdefault((name, plain(text)), []).append(owner)
        told[name, plain(text)] = text
    for (name, _), text in told.items():
        whose = ", ".join(filter(None, owners[name, plain(text)]))
        yield line(strong(name), faint(f" ({whose})") if whose else "")
        yield line("  ", text)


def _descriptions(key: str, state: State, rules: RuleSet) -> Iterator[tuple[str | None, str, Line]]:
    def is_asked(name: str, owner: str | None = None) -> bool:
        spellings = (name, *rules.translations(name).values())
        return any(key in (loose_key(one), loose_key(f"{owner or ''} {one}")) for one in spellings)

    for owner, ability in abilities_in(state):
        if is_asked(ability.name, owner):
            yield owner, translated(ability.name, rules), describe(ability, rules, state.conditions)
    for condition in state.conditions.values():
        if is_asked(condition.name):
            does = describe_condition(condition.terms, rules)
            if is_dying(condition.name, rules):
                does = joined([say("counts-death-saves"), does], " ")
            yield None, translated(condition.name, rules), does or say("only-a-name")
    for boost in rules.boosts:
        if is_asked(boost.name):
            yield None, translated(boost.name, rules), describe_boost(boost)
    for character in state.present:
        for name, text in notes_on(character.sheet, rules).items():
            if is_asked(name, character.name):
                yield character.name, name, line(text)


def abilities_in(state: State) -> Iterator[tuple[str | None, Ability]]:
    """Every ability and reaction in a scene, each with its owner, or None if it is the scene's."""
    yield from ((one.name, ability) for one in state.present for ability in abilities_on(one.sheet))
    yield from ((None, ability) for ability in state.declared_abilities)
    yield from ((None, declared.whole) for declared in state.reactions.values())


def _row(heading: str, values: Iterable[str]) -> Line:
    width = max(len(str(words(f"heading.{one}"))) for one in _HEADINGS) + 1
    return line(faint(str(words(f"heading.{heading}")).ljust(width)), ", ".join(values))


def example(word: str, rules: RuleSet | None) -> Iterator[Line]:
    if text := example_line(word, rules):
        yield _row("example", [text])
    for key in _further_examples(word, rules) if rules else ():
        yield _row("example", [str(words(f"further-example.{key}"))])


def _further_examples(word: str, rules: RuleSet) -> Iterator[str]:
    """The keys of examples for what only some games have."""
    if word == "open" and "clock" in rules.kind_named:
        yield "clock-with-nd" if rules.takes_nd else "clock"
    elif word == "act" and rules.initiative.get("bonus_actions"):
        yield "bonus-action"
    elif word == "test" and rules.takes_nd:
        yield "save"
    elif word == "rest":
        yield "short-rest"


def example_line(word: str, rules: RuleSet | None) -> str:
    key, rating = f"example.{word}", (rules or RuleSet).sample_rating
    if word == "attack" and plays_cards(word, rules):
        key = "example.attack-with-cards"
    return str(words(key, rating=rating) if key in words else (rules and rules.say(key)) or "")


def next_move(rules: RuleSet | None, cast: list[str], *, follows: bool = False) -> Iterator[Line]:
    """What a first-timer should type next, for as long as the scene has not begun."""
    if rules is None:
        yield say("first-start", rules=tuple(rule_set_names()))
        yield line("  ", strong(example_line("start", rules)))
    elif not cast:
        yield say("first-carry" if follows else "first-join")
        yield line("  ", strong(example_line("join", rules)))
