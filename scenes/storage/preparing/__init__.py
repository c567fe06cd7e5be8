"""Putting a prepared scene on the table.

The steps of a prepared scene show how it was made, and a chain cannot be unsaid. So players get a new scene,
made of the fewest steps that lead to the same table, with the party as it is by then. The draft is retired.
"""

from msgspec.structs import replace

from ....events.store.log import Log, Stream
from ....projections import State, fold
from ...commands import Close
from ...dice.algorithm import derive
from ...rules.installed import require_rules
from ...steps import now
from ..carry_sources import CarrySources
from ..keys import KeyRing, MasterKey
from ..staging import Staging
from ..step_writer import StepWriter
from .rehearsal import Rehearsal, standing_steps
from .tidying import tidied


def rebuilt(draft: Stream, keys: KeyRing) -> Stream:
    """The scene that takes a prepared one's name and place. Call it inside a transaction."""
    draft.check_chain()
    log, state = Log(draft.database), fold(draft.events(), place=draft.place)
    rules, sources = require_rules(state.started, to_play=True), CarrySources(log, draft)
    rehearsals = (Rehearsal(draft.name, state.started, rules, sources) for _ in range(2))
    opening, *steps = tidied(standing_steps(state), *rehearsals)

    used = tuple(step.key for step in (opening, *steps) if step.key is not None)
    master = _next_master(state, keys, used)._replace(first=used)
    if not state.closed:  # Whoever still holds the draft is then told that it has been replaced.
        StepWriter(draft, keys).do(Close(), None, None, None, None)
    Staging(log).retire(draft.name, "draft")
    writer = StepWriter(log.add(draft.name, draft.uid, state.title), keys)
    started = replace(state.started, at=now(), commitment=master.commitment(0), seeded=state.seeded)
    writer.open(started, master, opening.commands)
    for step in steps:
        nonce = step.nonce if step.key else None
        writer.do(step.commands[0], None, nonce, nonce and writer.receipt, None)
    keys.add(master)
    return writer.stream


def _next_master(draft: State, keys: KeyRing, used: tuple[bytes, ...]) -> MasterKey:
    """The source of the scene's further dice. Under a seed they still repeat, and no key comes twice."""
    uid = draft.started.uid
    if not draft.seeded or (old := keys.behind(uid, draft.keys_used, draft.commitment)) is None:
        return MasterKey.fresh(uid)
    in_sequence = used == tuple(map(old.key, range(len(used))))
    return old if in_sequence else MasterKey(uid, derive(old.secret, "live"))
