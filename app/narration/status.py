"""The table at a glance: whose turn it is, what is open, and who is waited for."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...projections import Challenge, State, Turns
from .cards import cards
from .challenges import awaited, difficulty, tracks
from .lines import Line, counted, faint, joined, line, name, names, notice, strong
from .story import sheet_summary


def status(state: State) -> list[Line]:
    lines = [] if state.turns is None else list(_turns(state.turns))
    lines += (_challenge(state, challenge) for challenge in state.open_challenges)
    for character in state.present:
        if character.held is not None:
            lines.append(
                line(name(character.name), notice(" holds a roll open"), ": adjust, reroll or settle it.")
            )
        if state.decks:
            hand = cards(card.name for card in character.hand) or "no cards"
            lines.append(line(name(character.name), " holds ", hand))
    for owner, deck in state.decks.items():
        whose = f"{owner}'s pile" if owner else "Pile"
        lines.append(
            line(faint(f"{whose}: {counted(len(deck.pile), 'card')}, {len(deck.discards)} discarded."))
        )
    return lines


def sheets(state: State) -> list[Line]:
    return [
        line(
            name(one.name),
            f", played by {one.sheet.player}" if one.sheet.player else "",
            faint(f"  {sheet_summary(replace(one.sheet, luck=one.luck))}"),
        )
        for one in state.present
    ]


def _turns(turns: Turns) -> Iterator[Line]:
    seats = (
        line(notice("▶ ") if who == turns.current else "", name(who), f" {turns.actions[who]}")
        for who in turns.order
    )
    yield line(
        strong(f"Round {turns.round}"), ", ", name(turns.current), "'s turn. Actions left: ", joined(seats)
    )
    for who in turns.order:
        if (act := turns.pending.get(who)) is not None:
            yield line(
                "  ", name(who), "'s ", strong(act.name), f" needs {counted(act.owed, 'more action')}."
            )
    for effect in turns.effects:
        yield line(
            "  ",
            strong(effect.name),
            " is on ",
            name(effect.target),
            f" for {counted(effect.rounds, 'round')}.",
        )


def _challenge(state: State, challenge: Challenge) -> Line:
    facts = ", ".join(
        filter(None, (challenge.kind, difficulty(challenge.nd, hidden=state.is_hidden(challenge))))
    )
    drawn = tracks(challenge.terms, challenge.standing)
    return line(
        strong(challenge.id),
        f" ({facts}) waits for ",
        names(awaited(challenge)),
        ".",
        line("  ", drawn) if drawn else "",
    )
