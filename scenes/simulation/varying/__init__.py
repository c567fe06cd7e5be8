"""A script with one value changed, by a path such as `cast.Ogre.defence` or `step.2.nd`."""

from ...campaign import Campaign
from ...commands.record import Setup
from ...fields.specs import specs_of
from ..declarations import DECLARED
from ..script import NoForecast, Script
from .original import Original, Variation
from .setup import of_declaration, of_game, of_option
from .sheets import of_character, of_step

__all__ = ["Variation", "variation_of"]

_ROOTS = (*Setup.model_fields, "step")


def variation_of(script: Script, path: str, after: Campaign | None) -> Variation:
    """Follow a path in a script. `after` is the campaign that a file carries from."""
    original, parts = Original(script, path, after), path.split(".")
    if not all(map(str.strip, parts)):
        raise NoForecast("bad-path", path=path)
    match original.english(parts[0], _ROOTS):
        case "step":
            return of_step(original, parts[1:])
        case "cast":
            return of_character(original, parts[1:])
        case "rules" if parts[1:]:
            return of_game(original, parts[1:])
        case "options":
            return of_option(original, parts[1:])
        case None:
            return of_character(original, parts, besides=_ROOTS)
        case table if table in DECLARED:
            return of_declaration(original, table, parts[1:])
        case _ if original.stored is None:
            slot = original.reader.slot(original.setup, specs_of(Setup), parts)
            return Variation(slot.value, slot.spec, lambda value: original.changed(setup=slot.whole(value)))
        case _:
            raise NoForecast("path-in-stored-scene", path=path)
