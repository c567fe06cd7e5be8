"""The port as NumPy columns, with a lane for each run of a d20 scene in rounds."""

from hashlib import blake2b

import numpy as np
from msgspec.structs import replace

from scenelog.events import Buffered, Cancelled, Changed, Cleared, ConditionStarted, ConditionTerms, Harmed
from scenelog.events.agenda import Aim, Job
from scenelog.scenes.dice.amounts import parse_amount
from scenelog.scenes.rules.consequences.interpreter import perform
from scenelog.scenes.rules.consequences.port import Result, Total


class SiteDice:
    """One lane's dice. Faces follow from who rolls at which site, and not from what was rolled before."""

    origin = "typed-in"

    def __init__(self, lane):
        self.lane = lane

    def roll(self, dice, label):
        return self.at(label.who, label.site, dice)

    def at(self, who, site, dice):
        noise = blake2b(repr((self.lane, who, site)).encode()).digest()
        return tuple(noise[place] % sides + 1 for place, sides in enumerate(dice))


class LaneWorld:
    def __init__(self, state, rules, lanes):
        self.rules, self.sheets = rules, {who: one.sheet for who, one in state.cast.items()}
        self.dice, self.everywhere = [SiteDice(lane) for lane in range(lanes)], np.ones(lanes, bool)
        cast = state.cast.items()
        self.current = {
            (who, one.name): np.full(lanes, one.current) for who, each in cast for one in each.resources
        }
        self.buffer = {who: np.full(lanes, one.temporary) for who, one in cast}
        self.down = {who: np.full(lanes, one.down) for who, one in cast}
        self.harmed = {who: np.zeros(lanes, int) for who in state.cast}
        self.borne = {who: [one.conditions] * lanes for who, one in cast}
        self.hit_face, self.hit_total, self.cancelled = (
            np.zeros(lanes, int),
            np.zeros(lanes, int),
            ~self.everywhere,
        )
        self.hit_target, self.jobs, self.tasks = None, [], []

    def use(self, who, parts, targets, *, in_parts, sustained):
        is_shared = not in_parts and len(targets) > 1
        job = Job("use", "It", who, tuple(parts), "", None, is_shared, in_parts, sustained)
        self._start(job, [(at * in_parts, target) for at, target in enumerate(targets)], self.everywhere)
        while self.tasks:
            task, where = self.tasks.pop()
            list(perform(self, task, where))

    def _start(self, job, aims, where):
        self.jobs.append(job)
        for part, target in reversed(aims):
            self.later(Aim(len(self.jobs) - 1, part, target), where)

    def job(self, number):
        return self.jobs[number]

    def sheet(self, who):
        return self.sheets[who]

    def is_hidden(self, who):
        return False

    def declared(self, condition):
        return condition, ConditionTerms()

    def reactions(self, who):
        return [(one, one.auto) for one in self.sheets[who].abilities if one.moment == "hit"]

    def any(self, where):
        return where.any()

    def choose(self, where, then, otherwise):
        return np.where(where, then, otherwise)

    def resource(self, who, name):
        resource = next(one for one in self.sheets[who].resources if name in (None, one.name))
        return replace(resource, current=self.current[who, resource.name])

    def temporary(self, who):
        return self.buffer[who]

    def conditions(self, who, where):
        borne = self.borne[who]
        cases = dict.fromkeys(borne[lane] for lane in np.flatnonzero(where))
        return [(case, where & np.array([one == case for one in borne])) for case in cases]

    def _summed(self, who, term):
        return np.array([sum(getattr(one, term) for one in conditions) for conditions in self.borne[who]])

    def standing(self, who, where):
        return where & ~self.down[who]

    def can_react(self, who, reaction, attacker, where):
        return self.standing(who, where) & (self.current[who, "PM"] >= reaction.uses["PM"])

    def _beats(self, faces, totals, nd):
        return (faces == 20) | ((faces != 1) & (totals >= nd))

    def _hits(self, more_defence=0):
        defence = self.sheets[self.hit_target].defence + self._summed(self.hit_target, "defence")
        return self._beats(self.hit_face, self.hit_total, defence + more_defence)

    def _results(self, succeeds, where):
        return [(Result("success", None), where & succeeds), (Result("failure", None), where & ~succeeds)]

    def would_miss(self, attacker, more_defence, where):
        return where & ~self._hits(more_defence)

    def check(self, check, where):
        yield from ()
        faces = np.array([dice.at(check.who, check.site, (20,))[0] for dice in self.dice])
        totals = faces + self.sheets[check.who].attributes[0].value + self._summed(check.who, "modifier")
        if check.target is None:
            return self._results(self._beats(faces, totals, check.terms.nd), where)
        self.hit_face, self.hit_total, self.hit_target = faces, totals, check.target
        self.cancelled = ~self.everywhere
        return self._results(self._hits(), where)

    def judge_again(self, attacker, where):
        yield from ()
        return self._results(self._hits(), self.standing(attacker, where) & ~self.cancelled)

    def total(self, throw, where):
        yield from ()
        formula, source = parse_amount(throw.formula), throw.job.source
        rolls = (formula.roll(lambda sides, one=one: one.at(source, throw.site, sides)) for one in self.dice)
        return Total(np.array([roll.total for roll in rolls]))

    def written(self, event, where):
        who = event.who
        match event:
            case Harmed():
                self._write(self.current, (who, "PV"), event.current, where)
                self._write(self.buffer, who, self.buffer[who] - event.absorbed, where)
            case Changed():
                self._write(self.current, (who, event.resource), event.current, where)
            case Buffered():
                self._write(self.buffer, who, event.current, where)
            case Cancelled():
                self.cancelled = self.cancelled | where
            case ConditionStarted() | Cleared():
                new = (event,) if isinstance(event, ConditionStarted) else ()
                for lane in np.flatnonzero(where):
                    self.borne[who][lane] = (
                        *(one for one in self.borne[who][lane] if one.name != event.name),
                        *new,
                    )
        return event

    def _write(self, columns, key, values, where):
        columns[key] = np.where(where, values, columns[key])

    def fall_or_rise(self, who, where):
        self._write(self.down, who, self.current[who, "PV"] == 0, where)
        return self.release(who, where & self.down[who])

    def after_harm(self, aim, harm, where):
        self.harmed[harm.who] += np.where(where, harm.damage, 0)

    def release(self, who, where):
        for borne in self.borne.values():
            for lane in np.flatnonzero(where):
                borne[lane] = tuple(one for one in borne[lane] if not (one.sustained and one.source == who))
        return iter(())

    def react(self, who, reaction, answers, attacker, where):
        self._write(self.current, (who, "PM"), self.current[who, "PM"] - reaction.uses["PM"], where)
        self._start(Job("reaction", reaction.name, who, (reaction,), reaction.name), [(0, attacker)], where)
        return iter(())

    def later(self, task, where):
        if where.any():
            self.tasks.append((task, where))
