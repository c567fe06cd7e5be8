"""Discord's limits on what a bot sends, and the errors with which it refuses a request."""

import re

from discord import Locale

ROW, BUTTON, STRING_SELECT, TEXT_INPUT, USER_SELECT, TEXT_DISPLAY, LABEL = 1, 2, 3, 4, 5, 10, 18
SELECTS = (STRING_SELECT, USER_SELECT, 6, 7, 8)
LINK_STYLE = 5
LOCALES = {locale.value for locale in Locale}


class ApiError(Exception):
    """An error that Discord answers with, through no fault of the bot."""

    def __init__(self, status, code, message):
        super().__init__(message)
        self.status, self.code = status, code


class Violation(ApiError):
    """An error that the bot earned by breaking a limit or a rule of the protocol."""

    def __init__(self, message, status=400, code=50035):
        super().__init__(status, code, message)


def length(text):
    """The length of a text in UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def check_size(what, value, least, most):
    """Refuse a text or a list that is too short or too long. None counts as empty."""
    size = length(value) if isinstance(value, str) else len(value or ())
    if not least <= size <= most:
        raise Violation(f"{what} must be {least} to {most} long, and is {size}")


def _check_unique(what, values):
    if len(set(values)) < len(values):
        raise Violation(f"{what} must be unique: {values}")


def controls(components):
    """The buttons, selects and inputs inside rows and labels."""
    for component in components or ():
        if component["type"] == ROW:
            yield from component["components"]
        else:
            yield component.get("component", component)


def embed_texts(embed):
    """Each text of an embed in reading order, as (what it is, the text, its least and greatest length)."""
    yield "embed author", embed.get("author", {}).get("name", ""), 0, 256
    yield "embed title", embed.get("title", ""), 0, 256
    yield "embed description", embed.get("description", ""), 0, 4096
    for field in embed.get("fields", ()):
        yield "embed field name", field["name"], 0, 256
        yield "embed field value", field["value"], 0, 1024
    yield "embed footer", embed.get("footer", {}).get("text", ""), 0, 2048


def check_message(body):
    """Check a new message, or an old one as an edit would leave it."""
    content, embeds = body.get("content") or "", body.get("embeds") or []
    if not (content.strip() or embeds or body.get("components") or body.get("attachments")):
        raise Violation("Cannot send an empty message", code=50006)
    check_size("content", content, 0, 2000)
    check_size("nonce", str(body.get("nonce", "")), 0, 25)
    check_size("attachments", body.get("attachments"), 0, 10)
    check_size("embeds", embeds, 0, 10)
    texts = [text for embed in embeds for text in embed_texts(embed)]
    for text in texts:
        check_size(*text)
    check_size("all embed text", "".join(text[1] for text in texts), 0, 6000)
    for embed in embeds:
        check_size("embed fields", embed.get("fields"), 0, 25)
    check_size("rows", body.get("components"), 0, 5)
    for row in body.get("components") or ():
        if row["type"] != ROW:
            raise Violation(f"The stand-in takes only rows in a message, not type {row['type']}")
        only_buttons = all(control["type"] == BUTTON for control in row["components"])
        check_size("row", row["components"], 1, 5 if only_buttons else 1)
    _check_controls(body.get("components"), (BUTTON, *SELECTS))
    allowed = body.get("allowed_mentions") or {}
    for kind in ("users", "roles"):
        check_size(
            f"allowed_mentions.{kind}", allowed.get(kind), 0, 0 if kind in allowed.get("parse", ()) else 100
        )


def _check_controls(components, kinds):
    found = list(controls(components))
    _check_unique("custom_id", [control["custom_id"] for control in found if "custom_id" in control])
    for control in found:
        kind = control["type"]
        if kind not in kinds:
            raise Violation(f"A component of type {kind} cannot go here")
        if kind != TEXT_DISPLAY and control.get("style") != LINK_STYLE:
            check_size("custom_id", control.get("custom_id"), 1, 100)
        if kind == BUTTON:
            check_size("button label", control.get("label"), 0 if control.get("emoji") else 1, 80)
        elif kind == TEXT_INPUT:
            check_size("input placeholder", control.get("placeholder"), 0, 100)
            check_size("input value", control.get("value"), 0, control.get("max_length") or 4000)
            if not 0 <= (control.get("min_length") or 0) <= (control.get("max_length") or 4000) <= 4000:
                raise Violation("An input's min_length and max_length must be in order, and at most 4000")
        elif kind in SELECTS:
            _check_select(control)


def _check_select(select):
    check_size("select placeholder", select.get("placeholder"), 0, 150)
    most = 25
    if select["type"] == STRING_SELECT:
        check_size("select options", select.get("options"), 1, 25)
        most = len(select["options"])
        _check_unique("option values", [option["value"] for option in select["options"]])
        for option in select["options"]:
            check_size("option label", option["label"], 1, 100)
            check_size("option value", option["value"], 1, 100)
            check_size("option description", option.get("description"), 0, 100)
    if not 0 <= select.get("min_values", 1) <= select.get("max_values", 1) <= most:
        raise Violation(f"A select's min_values and max_values must be in order, and at most {most}")


def check_modal(modal):
    check_size("modal title", modal.get("title"), 1, 45)
    check_size("modal custom_id", modal.get("custom_id"), 1, 100)
    check_size("modal components", modal.get("components"), 1, 5)
    for part in modal["components"]:
        if part["type"] == LABEL:
            check_size("modal label", part.get("label"), 1, 45)
            check_size("modal label description", part.get("description"), 0, 100)
        elif part["type"] == ROW:
            check_size("modal row", part["components"], 1, 1)
            if part["components"][0]["type"] == TEXT_INPUT:
                check_size("modal label", part["components"][0].get("label"), 1, 45)
    _check_controls(modal["components"], (TEXT_INPUT, TEXT_DISPLAY, *SELECTS))


def check_choices(choices):
    """Check an option's fixed choices, or the answer to an autocomplete."""
    check_size("choices", choices, 0, 25)
    for choice in choices:
        for name in _translations(choice, "name"):
            check_size("choice name", name, 1, 100)
        check_size("choice value", str(choice["value"]), 1, 100)


def check_commands(commands):
    check_size("commands", commands, 0, 100)
    if any(command.get("type", 1) != 1 for command in commands):
        raise Violation("The stand-in takes only slash commands")
    _check_named(commands)
    for command in commands:
        check_size(f"all text of /{command['name']}", _longest_text(command), 1, 8000)


def _check_named(siblings):
    """Check commands, subcommands or options that stand side by side, and all that they hold."""
    for locale in (None, *sorted(LOCALES)):
        _check_unique("names", [(s.get("name_localizations") or {}).get(locale, s["name"]) for s in siblings])
    required = [bool(sibling.get("required")) for sibling in siblings]
    if required != sorted(required, reverse=True):
        raise Violation("Required options must come before optional ones")
    for sibling in siblings:
        for name in _translations(sibling, "name"):
            if not re.fullmatch(r"[-'\w]{1,32}", name) or name != name.lower():
                raise Violation(f"name {name!r} must be 1 to 32 lower-case letters, digits, - or _")
        for description in _translations(sibling, "description"):
            check_size(f"description of {sibling['name']}", description, 1, 100)
        if sibling.get("choices") and sibling.get("autocomplete"):
            raise Violation(f"{sibling['name']} cannot have both choices and autocomplete")
        if not 1 <= sibling.get("max_length", 1) <= 6000:
            raise Violation(f"max_length of {sibling['name']} must be 1 to 6000")
        check_choices(sibling.get("choices") or [])
        check_size("options", sibling.get("options"), 0, 25)
        _check_named(sibling.get("options") or [])


def _translations(holder, key):
    translated = holder.get(f"{key}_localizations") or {}
    if unknown := translated.keys() - LOCALES:
        raise Violation(f"Unknown locales: {sorted(unknown)}")
    return [holder.get(key, ""), *translated.values()]


def _longest_text(holder):
    own = [max(_translations(holder, key), key=length) for key in ("name", "description")]
    inner = [*(holder.get("options") or ()), *(holder.get("choices") or ())]
    return "".join([*own, str(holder.get("value", "")), *map(_longest_text, inner)])
