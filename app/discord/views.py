"""Buttons, lists and forms as discord.py sends them."""

from collections.abc import Sequence

import discord

from ...text import Keyword
from .errors import words
from .menus import Several
from .settings import Button
from .splitting import clipped

_IN_A_ROW, _LONGEST_LABEL, _LONGEST_TITLE = 5, 80, 45


def view_of(buttons: Sequence[Button], several: Several | None = None) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for at, (label, press, primary) in enumerate((one.label, one.id, one.primary) for one in buttons):
        style = discord.ButtonStyle.primary if primary else discord.ButtonStyle.secondary
        label = clipped(label, _LONGEST_LABEL)
        view.add_item(discord.ui.Button(label=label, custom_id=press, style=style, row=at // _IN_A_ROW))
    if several is not None:
        labels = (clipped(label, _LONGEST_LABEL) for label in several.labels)
        options = [discord.SelectOption(label=label, value=str(at)) for at, label in enumerate(labels)]
        prompt = str(words("pick-several", count=several.most))
        view.add_item(
            discord.ui.Select(
                custom_id=several.id, placeholder=prompt, options=options, max_values=several.most
            )
        )
    view.stop()  # A press is read from its id alone, so discord.py need not remember the view.
    return view


def form_of(id: str, field: str) -> discord.ui.Modal:
    """A form with one line to type."""
    title = clipped(Keyword(field, "field").localised().capitalize(), _LONGEST_TITLE)
    form = discord.ui.Modal(title=title, custom_id=id)
    form.add_item(discord.ui.Label(text=title, component=discord.ui.TextInput(custom_id=field)))
    form.stop()
    return form
