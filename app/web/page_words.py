"""The sentences that a page's scripts say, in the reader's language."""

from collections.abc import Iterator

from ...scenes.fields.specs import Spec, specs_of
from ...scenes.rules import RuleSet
from ...text.messages import Catalogue
from ..narration.story.telling import words as story_words

words = Catalogue("page")

_COUNTS = (0, 1, 2)
"""A sentence is given for each. Any greater count reads as the last does."""


def script_words(rules: RuleSet | None = None) -> dict[str, list[str]]:
    """The forms of each key. A rule set adds the words for all that it declares."""
    sentences = {key: _forms(words, key) for key in words.keys()}  # noqa: SIM118
    sentences |= {key: _forms(story_words, key) for key in story_words.keys() if key.startswith("origin.")}  # noqa: SIM118
    if rules is not None:
        sentences |= {key: [str(said)] for key in _declared(rules) if (said := rules.say(key))}
        sentences["example.attributes"] = [rules.sample_rating]
    return sentences


def _forms(catalogue: Catalogue, key: str) -> list[str]:
    forms = [catalogue.template(key, count) for count in _COUNTS]
    return forms if len(set(forms)) > 1 else forms[:1]


def _declared(rules: RuleSet) -> Iterator[str]:
    yield f"game.{rules.name}"
    yield from (f"move.{command.do}" for command in rules.commands)
    yield from (f"kind.{kind.name}" for kind in rules.kinds)
    for outcomes in (rules.outcomes, ("open", "abandoned"), *(kind.outcomes for kind in rules.kinds)):
        yield from (f"outcome.{outcome}" for outcome in outcomes)
    for model in (rules.sheet, *rules.commands, *(kind.settings_type for kind in rules.kinds)):
        for name, spec in specs_of(model).items():
            yield from _of_a_field(name, spec)


def _of_a_field(name: str, spec: Spec) -> Iterator[str]:
    yield f"field.{name}"
    inner = spec.inner or spec
    yield from (f"word.{choice}" for choice in inner.choices)
    for field, one in inner.fields.items():
        yield from _of_a_field(field, one)
