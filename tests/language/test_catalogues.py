"""The catalogues agree with each other and with the code."""

import inspect
import re

import click
import pytest

from catalogues import CATALOGUES, calls_with_keys, is_used, placeholders
from scenelog.app.cli import language as cli_language
from scenelog.app.cli import main
from support import ROOT

HELP = "text/locales/*/help.po"
LEFT_OUT = {"click.not-a-number": {"number_type"}}
"""click would fill it with an English word."""


def tones(sentence):
    return sorted(re.findall("</?[a-z]+>", sentence))


@pytest.mark.parametrize("tongue", ["pt", "fr"])
@pytest.mark.parametrize("name", CATALOGUES)
def test_every_message_is_translated_with_the_same_placeholders(name, tongue):
    catalogue, faults = CATALOGUES[name], []
    written = re.findall(
        '^msgid "(.+)"', (ROOT / name.replace("*", tongue)).read_text(encoding="utf-8"), re.M
    )
    assert sorted(written) == sorted(catalogue.keys())
    for key in written:
        english, theirs = catalogue.forms(key, "en"), catalogue.forms(key, tongue)
        alike = len(english) == len(theirs) > 0 and all(
            (placeholders(one) - LEFT_OUT.get(key, set()), tones(one)) == (placeholders(other), tones(other))
            for one, other in zip(english, theirs, strict=True)
        )
        faults += [key] * (not alike or any(re.search(r"\w\((s|es|e)\)", one) for one in english + theirs))
    assert faults == []


@pytest.mark.parametrize("name", sorted(CATALOGUES.keys() - {HELP}))
def test_no_key_is_left_unused(name):
    """`test_keywords` checks those that are typed. Those from a library are found by their English."""
    keys = CATALOGUES[name].keys()
    assert [key for key in keys if not key.startswith(("typed.", "from.")) and not is_used(key)] == []


def test_every_key_in_code_is_worded_and_given_its_parameters():
    calls, faults = list(calls_with_keys()), []
    for place, words, key, call in calls:
        forms, given = words.forms(key, "en"), {keyword.arg for keyword in call.keywords}
        needed = set().union(*map(placeholders, forms), ["count"] * (len(forms) > 1))
        if not forms or (None not in given and needed - given):
            faults.append((place, key, needed - given))
    assert len(calls) > 400
    assert faults == []


def help_sentences():
    context = click.Context(main)
    for command in (main, *(main.get_command(context, name) for name in main.list_commands(context))):
        yield from cli_language.paragraphs(command)
        yield from re.findall(r"\b[A-Z]{2,}\b", " ".join(command.collect_usage_pieces(context)))
        for option in (one for one in command.params if isinstance(one, click.Option) and not one.hidden):
            yield from filter(None, [option.help])
            yield from re.findall(r"\b[A-Z]{2,}\b", "" if option.is_flag else option.make_metavar(context))


def test_the_help_catalogue_holds_exactly_the_help():
    sentences, catalogue = set(help_sentences()), CATALOGUES[HELP]
    assert sorted(one for one in sentences if cli_language.key_of(one) is None) == []
    of_click = "".join(map(inspect.getsource, cli_language.CLICK_MODULES))
    used = set(map(cli_language.key_of, sentences))
    left = [key for key in catalogue.keys() if key not in used and key != "no-language"]  # noqa: SIM118
    assert [key for key in left if f'"{catalogue.forms(key, "en")[0]}"' not in of_click] == []
