"""A fight of four against four, beside a plain Python loop and beside loops of `Scene.do`."""

import os
from collections import Counter
from collections.abc import Iterator
from random import randint
from typing import Any

from harness import Row, race
from scenelog.projections import State
from scenelog.scenes import Campaign, Scene
from scenelog.scenes.commands.record import Setup
from scenelog.scenes.files.runner import run_file
from scenelog.scenes.files.scene_file import SceneFile
from scenelog.scenes.simulation import Simulation

# Name, side, health, defence, bonus, and the damage as dice, sides and a constant.
CAST = [
    ("Rui", 0, 26, 16, 5, 1, 8, 3),
    ("Lia", 0, 18, 14, 5, 1, 8, 2),
    ("Sibyl", 0, 14, 12, 5, 2, 6, 1),
    ("Tiago", 0, 22, 15, 4, 1, 6, 3),
    ("Troll", 1, 34, 14, 6, 2, 6, 4),
    *((f"Goblin {number}", 1, 11, 13, 4, 1, 6, 2) for number in (1, 2, 3)),
]
SHEETS = {
    name: {
        "side": ("players", "foes")[side],
        "attributes": {"Might": bonus},
        "resources": {"PV": health},
        "defence": defence,
        "attacks": {"Hit": {"attribute": "Might", "damage": f"{dice}d{sides}+{plus}"}},
    }
    for name, side, health, defence, bonus, dice, sides, plus in CAST
}
STEPS: list[Any] = [
    {"do": "open", "id": "order", "kind": "initiative", "attribute": "Might", "actions": 1},
    {"do": "finish", "challenge": "order"},
    {"do": "fight"},
]


def encounter(rules: str) -> SceneFile:
    return SceneFile(Setup.read({"title": "Bench", "rules": rules, "cast": SHEETS}, "the fight"), STEPS)


def rows() -> Iterator[Row]:
    fast, cores = Simulation(encounter("d20"), seed=1), os.cpu_count() or 1
    ours, theirs = fast.run(20_000).sides["players"] / 20_000, plain_loop(20_000)[0] / 20_000
    assert abs(ours - theirs) < 0.02, "the loop must play the same fight"
    one, every, loop = race(
        lambda: fast.run(100_000),
        lambda: fast.run(600_000, cores=cores),
        lambda: plain_loop(5000),
        rounds=3,
    )
    peer = 5000 / loop
    yield _row("NumPy path, one core", 100_000 / one, "plain loop", peer, 5)
    yield _row(f"NumPy path, {cores} cores", 600_000 / every, "plain loop on one core", peer, None)
    yield from _general("own tactics", "d20", Simulation(encounter("d20"), seed=1, tactics=weakest_foe), 100)
    yield from _general("luck-cards", "luck-cards", Simulation(encounter("luck-cards"), seed=1), 60)


def _general(work: str, rules: str, simulation: Simulation, runs: int) -> Iterator[Row]:
    """The loops are seeded too, or their best round would be the one with the shortest fights."""
    file, seeds = encounter(rules), range(runs // 5)
    ours, by_move, by_fight = race(
        lambda: simulation.run(runs),
        lambda: [move_by_move(file, seed) for seed in seeds],
        lambda: [run_file(file, seed=seed) for seed in seeds],
        rounds=3,
    )
    work = f"general path, {work}, one core"
    yield _row(work, runs / ours, "`Scene.do` for each move", len(seeds) / by_move, 5)
    yield _row(work, runs / ours, "`Scene.do` with one `fight`", len(seeds) / by_fight, None)


def _row(work: str, ours: float, peer: str, theirs: float, target: float | None) -> Row:
    return Row(work, f"{ours:,.0f} runs/s", f"{peer}: {theirs:,.0f}", ours / theirs, target)


def plain_loop(runs: int) -> Counter[int]:
    """Count the wins of each side. The loop knows that the weakest foe stays so until they fall."""
    _, side, full, defence, bonus, dice, sides, plus = zip(*CAST, strict=True)
    wins = Counter[int]()

    def ordered(tied: Any) -> list[int]:
        totals: dict[int, list[int]] = {}
        for who in tied:
            totals.setdefault(randint(1, 20) + bonus[who], []).append(who)
        order: list[int] = []
        for total in sorted(totals, reverse=True):
            order += totals[total] if len(totals[total]) == 1 else ordered(totals[total])
        return order

    for _ in range(runs):
        order, health = ordered(range(len(CAST))), list(full)
        by_health = sorted(order, key=full.__getitem__)[::-1]
        foes_of = [who for who in by_health if side[who]], [who for who in by_health if not side[who]]
        while foes_of[0] and foes_of[1]:
            for who in order:
                if health[who] <= 0:
                    continue
                foes = foes_of[side[who]]
                target, face = foes[-1], randint(1, 20)
                if face == 20 or (face > 1 and face + bonus[who] >= defence[target]):
                    health[target] -= plus[who]
                    for _ in range(dice[who]):
                        health[target] -= randint(1, sides[who])
                    if health[target] <= 0:
                        foes.pop()
                        if not foes:
                            break
        wins[bool(foes_of[0])] += 1
    return wins


def weakest_foe(state: State, who: str) -> dict[str, Any]:
    turns, cast = state.turns, state.cast
    if not turns.actions[who]:
        return {"do": "end-turn"}
    side = cast[who].sheet.side
    foes = [one for one in map(cast.get, turns.order) if one.sheet.side != side and not one.down]
    target = min(foes, key=lambda one: one.health.current)
    return {"do": "attack", "who": who, "name": "Hit", "target": target.name}


def move_by_move(file: SceneFile, seed: int) -> None:
    """The loop that a user would write with no simulator, in a campaign in memory."""
    scene = Campaign().start(title="Bench", rules=file.setup.rules, cast=file.setup.cast, seed=seed)
    for step in STEPS[:2]:
        scene.do(step)
    state = scene.state
    while len({one.sheet.side for one in state.present if not one.down}) > 1:
        move = weakest_foe(state, state.turns.current)
        scene.do(move | _best_card(scene, state) if state.decks and "target" in move else move)


def _best_card(scene: Scene, state: State) -> dict[str, Any]:
    rules, hand = scene.rule_set, [card.name for card in state.cast[state.turns.current].hand]
    return {"cards": [max(hand, key=lambda card: rules.card_value(card, rules.options_of(state)))]}
