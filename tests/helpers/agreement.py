"""Holding the lanes to the ordinary rules, run by run."""

from collections import Counter

from msgspec.structs import replace

from scenelog.scenes.simulation.batcher import Batcher
from scenelog.scenes.simulation.lanes.guises import has_use_for_source
from scenelog.scenes.simulation.lanes.setting import slots_of
from scenelog.scenes.simulation.playing import RunSimulator
from scenelog.scenes.simulation.script import Script, of_file


def agree(scene, runs, *, checked=None):
    """Check that each run of a file or a script ends as the rules end it, or each of those `checked`.

    Returns the number of runs that the rules played, wholly or in part, by the code of the reason.
    """
    script = scene if isinstance(scene, Script) else of_file(scene, "s", None, None)
    batcher, simulator, played = Batcher(script), RunSimulator(script), []
    if (path := batcher._path) is not None:
        play = path.play
        path.play = lambda *arguments: (played.append(play(*arguments)), played[0])[1]
    batch, slow = batcher.batch(1, runs), Counter()
    for why, lanes in batch.slow.items():
        slow[why.code] += len(lanes)
    left = {lane for lanes in batch.slow.values() for lane in lanes.tolist()}
    for lane in range(runs) if checked is None else checked:
        simulator.play(lane + 1)
        facts = {fact: value for fact, value in simulator.facts() if value or fact.is_amount}
        noted = {fact: int(own[lane]) for fact, own in batch.values.items() if own[lane] > -fact.is_amount}
        _check_same(lane, facts, noted)
        if played and played[0].is_in_play[lane]:
            ending = _ending_in_lane(played[0], path.tables.stages, lane)
            _check_same(lane, ending_of(simulator.table.state), ending)
        else:
            assert lane in left or not simulator.dice.drawn, (
                "The rules played a run, and no reason was given."
            )
    return +slow


def _check_same(lane, by_the_rules, in_lanes):
    pairs = {key: (by_the_rules.get(key), in_lanes.get(key)) for key in by_the_rules | in_lanes}
    differ = {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}
    assert not differ, f"In run {lane + 1}, the rules and the lanes give: {differ}"


def ending_of(state):
    """All that lanes hold of a state, in a flat table."""
    found = {"closed": state.closed}
    for one in state.present:
        found[one.name, "conditions"] = [_bare(condition) for condition in one.conditions]
        found[one.name, "down"], found[one.name, "temporary"] = one.down, one.temporary or 0
        found |= {(one.name, "left", resource.name): resource.current for resource in one.spendable}
    if (turns := state.turns) is not None:
        found |= {"round": turns.round, "current": turns.current, "seats": list(turns.seats)}
        found["effects"] = [(one.name, one.target, one.rounds) for one in turns.effects]
        found["actions"] = turns.actions.get(turns.current, 0)
        for who in turns.actions:
            found |= {(who, kind): turns.spent.get(who, ()).count(kind) for kind in turns.allowances}
    return found


def _ending_in_lane(runs, stages, lane):
    setting = stages.setting(runs.stage[lane])
    state, found = setting.state, {"closed": setting.state.closed}
    cells = {who: runs.cells(row, lane) for who, row in setting.rows.items()}
    for one in state.present:
        who, cell = one.name, cells[one.name]
        guise = stages.guises.character(runs.guise[cell])
        assert (guise.name, guise.down) == (who, runs.down[cell])
        found[who, "conditions"] = [_bare(condition) for condition in guise.conditions]
        found[who, "down"], found[who, "temporary"] = guise.down, runs.temporary[cell]
        for name, slot in slots_of(one).items():
            found[who, "left", name] = runs.amounts[runs.in_slot(slot, cell)]
    assert runs.in_rounds[lane] == (state.turns is not None)
    if (turns := state.turns) is not None:
        seats = [setting.names[runs.seated[runs.cells(seat, lane)]] for seat in range(len(turns.seats))]
        current = setting.names[runs.current[lane]]
        found |= {"round": runs.round[lane], "current": current, "seats": seats}
        effects = [(one.name, one.target, runs.effects[at][lane]) for at, one in enumerate(turns.effects)]
        found["effects"] = [one for one in effects if one[2] > 0]
        found["actions"] = runs.actions[cells[current]]
        for who in turns.actions:
            found |= {(who, kind): runs.spent[kind][cells[who]] for kind in turns.allowances}
    return found


def _bare(condition):
    """A condition less what no lane goes by: who may read it, and a giver who has nothing to do with it."""
    source = condition.source if has_use_for_source(condition) else None
    return replace(condition, source=source, hidden=False)
