"""The simulator's peers: for each benchmarked fight, a plain Python loop that plays only that fight.

They are written for speed. Characters are numbers, nothing in a turn is a call to a Python function, several
dice are one look-up in a table of their totals, and a test whose face does not matter is one comparison.
"""

from bisect import insort
from itertools import product
from math import floor
from random import Random
from typing import NamedTuple


class Totals(NamedTuple):
    """Sums over all the runs of a loop."""

    wins: int
    """The runs that the players won."""
    rounds: int
    down: dict[str, int]
    """For a few characters, the runs at whose end they were down."""


def _totals(dice: int, sides: int, plus: int = 0) -> list[int]:
    """The total of each way that some dice can fall."""
    return [sum(faces) + plus for faces in product(range(1, sides + 1), repeat=dice)]


def _chance(bonus: int, nd: int) -> float:
    """The chance of a test in `d20`, where a 20 always succeeds and a 1 always fails."""
    return min(19, max(1, 21 + bonus - nd)) / 20


# Name, side, health, defence, bonus, and the damage as dice, sides and a constant.
PLAIN_CAST = [
    ("Rui", 0, 26, 16, 5, 1, 8, 3),
    ("Lia", 0, 18, 14, 5, 1, 8, 2),
    ("Sibyl", 0, 14, 12, 5, 2, 6, 1),
    ("Tiago", 0, 22, 15, 4, 1, 6, 3),
    ("Troll", 1, 34, 14, 6, 2, 6, 4),
    *((f"Goblin {number}", 1, 11, 13, 4, 1, 6, 2) for number in (1, 2, 3)),
]


def plain(runs: int, seed: int = 1) -> Totals:
    """Four against four, who only attack. The loop knows that the weakest foe stays so until they fall."""
    random = Random(seed).random
    _, side, full, defence, bonus, *damage_dice = zip(*PLAIN_CAST, strict=True)
    hits = [[_chance(own, nd) for nd in defence] for own in bonus]
    damage = list(map(_totals, *damage_dice))
    ways, everyone = list(map(len, damage)), range(8)
    wins = all_rounds = lia_down = troll_down = 0
    for _ in range(runs):
        # A second roll, worth less than one point of the first, breaks ties.
        rolls = [floor(random() * 20) * 32 + random() * 20 + own * 33 for own in bonus]
        order = sorted(everyone, key=rolls.__getitem__, reverse=True)
        by_health = sorted(order, key=full.__getitem__)[::-1]
        players, foes = [who for who in by_health if who < 4], [who for who in by_health if who >= 4]
        turns = [(who, players if side[who] else foes, hits[who]) for who in order]
        health = list(full)
        while players and foes:
            all_rounds += 1
            for who, enemies, chances in turns:
                if health[who] > 0 and random() < chances[target := enemies[-1]]:
                    health[target] = left = health[target] - damage[who][floor(random() * ways[who])]
                    if left <= 0:
                        enemies.pop()
                        if not enemies:
                            break
        wins += not foes
        lia_down += health[1] <= 0
        troll_down += health[4] <= 0
    return Totals(wins, all_rounds, {"Lia": lia_down, "Troll": troll_down})


# What each card of `luck-cards` is worth: hearts, the two middling suits, clubs and the jokers.
_HEARTS = [*range(2, 11), 12, 12, 12, 15]
_DECK = [*_HEARTS, *[(value + 1) // 2 for value in _HEARTS] * 2, *[1] * 9, 2, 2, 2, 3, 20, 20]


def cards(runs: int, seed: int = 1) -> Totals:
    """The plain fight with cards. A card is only its value, and a random draw stands for the shuffle."""
    random = Random(seed).random
    _, side, full, defence, bonus, *damage_dice = zip(*PLAIN_CAST, strict=True)
    damage = list(map(_totals, *damage_dice))
    ways, everyone = list(map(len, damage)), range(8)
    wins = all_rounds = lia_down = troll_down = 0
    for _ in range(runs):
        pile, discards = _DECK[:], list[int]()
        hands = [sorted([pile.pop(floor(random() * len(pile))) for _ in range(4)]) for _ in everyone]
        plays, tied = [list[int]() for _ in everyone], everyone
        while tied:
            for who in tied:
                discards.append(card := hands[who].pop())
                plays[who].append(card + bonus[who])
                if not pile:
                    pile, discards = discards, pile
                insort(hands[who], pile.pop(floor(random() * len(pile))))
            tied = [who for who in tied if plays.count(plays[who]) > 1]
        order = sorted(everyone, key=plays.__getitem__, reverse=True)
        by_health = sorted(order, key=full.__getitem__)[::-1]
        players, foes = [who for who in by_health if who < 4], [who for who in by_health if who >= 4]
        turns = [(who, players if side[who] else foes, hands[who]) for who in order]
        health = list(full)
        while players and foes:
            all_rounds += 1
            for who, enemies, hand in turns:
                if health[who] <= 0:
                    continue
                discards.append(card := hand.pop())
                if not pile:
                    pile, discards = discards, pile
                insort(hand, pile.pop(floor(random() * len(pile))))
                if card + bonus[who] > defence[target := enemies[-1]]:
                    health[target] = left = health[target] - damage[who][floor(random() * ways[who])]
                    if left <= 0:
                        enemies.pop()
                        if not enemies:
                            break
        wins += not foes
        lia_down += health[1] <= 0
        troll_down += health[4] <= 0
    return Totals(wins, all_rounds, {"Lia": lia_down, "Troll": troll_down})


def skirmish(runs: int, seed: int = 1) -> Totals:
    """The fight of `skirmish.toml`."""
    random = Random(seed).random
    knight, priest, mage, _ogre, spider, shaman = everyone = range(6)
    full, defence = (34, 26, 20, 46, 30, 24), (16, 15, 12, 13, 14, 13)
    might, wits, to_hit = (6, 4, 1, 6, 5, 1), (1, 2, 5, 0, 4, 4), (6, 4, 5, 6, 5, 4)
    hits = [[_chance(own, nd) for nd in defence] for own in to_hit]
    hits_shield = [_chance(own, defence[mage] + 5) for own in to_hit]
    shakes_poison, dodges_flames = ([_chance(own, 14) for own in one] for one in (might, wits))
    damage = [_totals(*one) for one in ((1, 10, 4), (1, 6, 3), (1, 10), (2, 8, 4), (1, 8, 3), (1, 8, 2))]
    ways, two_d6 = list(map(len, damage)), _totals(2, 6)
    wins = all_rounds = knight_down = mage_down = spider_down = 0
    for _ in range(runs):
        # A second roll, worth less than one point of the first, breaks ties.
        rolls = [floor(random() * 20) * 32 + random() * 20 + own * 33 for own in wits]
        order = sorted(everyone, key=rolls.__getitem__, reverse=True)
        all_players, all_foes = [who for who in order if who < 3], [who for who in order if who >= 3]
        players, foes = all_players[:], all_foes[:]
        health, slots, poisoned = list(full), [0, 3, 5, 0, 0, 2], [False] * 6
        shielded = mage_has_begun = False
        while players and foes:
            all_rounds += 1
            for who in order:
                if who == mage:
                    shielded = False
                if not health[who]:
                    continue
                if sick := poisoned[who]:
                    health[who] -= floor(random() * 4) + 1
                    if health[who] <= 0:
                        health[who] = 0
                        players.remove(who)
                        if players:
                            continue
                        all_rounds += order.index(foes[-1]) < order.index(who)  # The next turn still starts.
                        break
                    if random() < shakes_poison[who]:  # The save at the end of this turn.
                        poisoned[who] = False

                if who == mage:
                    mage_has_begun = True
                    if slots[mage] >= 2 and len(foes) >= 2:
                        slots[mage] -= 2
                        burn = two_d6[floor(random() * 36)]
                        for target in foes[:]:
                            health[target] -= burn // 2 if random() < dodges_flames[target] else burn
                            if health[target] <= 0:
                                health[target] = 0
                                foes.remove(target)
                        if foes:
                            continue
                        break
                elif slots[who]:
                    least = 99
                    for ally in all_players if who == priest else all_foes:
                        if health[ally] < least:
                            target, least = ally, health[ally]
                    if least * 2 <= full[target]:
                        slots[who] -= 1
                        health[target] = min(full[target], least + two_d6[floor(random() * 36)] + 3)
                        if not least and who == shaman:
                            foes = [one for one in all_foes if health[one]]
                        elif not least:
                            players = [one for one in all_players if health[one]]
                        continue

                enemies = foes if who < 3 else players
                if who == spider:
                    target = players[floor(random() * len(players))]
                else:
                    least = 99
                    for enemy in enemies:
                        if health[enemy] < least:
                            target, least = enemy, health[enemy]
                roll, chance = random(), hits[who][target]
                if roll >= (chance * chance if sick else chance):
                    continue
                if target == mage and roll >= hits_shield[who]:
                    if shielded:
                        continue
                    if slots[mage] and mage_has_begun:
                        slots[mage] -= 1
                        shielded = True
                        continue
                if who == spider and random() >= shakes_poison[target]:
                    poisoned[target] = True
                health[target] = left = health[target] - damage[who][floor(random() * ways[who])]
                if left <= 0:
                    health[target] = 0
                    enemies.remove(target)
                    if not enemies:
                        break
        wins += not foes
        knight_down += not health[knight]
        mage_down += not health[mage]
        spider_down += not health[spider]
    return Totals(wins, all_rounds, {"Knight": knight_down, "Mage": mage_down, "Spider": spider_down})


def dragon(runs: int, seed: int = 1) -> Totals:
    """The fight of `dragon.toml`. A `face` runs from 0 to 19, so each bonus beside one is 1 higher."""
    random = Random(seed).random
    fighter, rogue, cleric, wizard, wyrm, *_minions = everyone = range(8)
    full, armour = (58, 44, 47, 36, 145, 27, 27, 27), (18, 16, 18, 14, 18, 13, 13, 13)
    dexterity_save, wisdom_save = (2, 8, 1, 3, 6, 2, 2, 2), (2, 2, 8, 5)
    places = [own * 33 - who / 8 for who, own in enumerate((1, 4, 0, 2, 2, 1, 1, 1))]
    """Initiative apart from the die: the bonus, which also breaks ties, and then the order of the cast."""

    def attack(bonus: int, dice: int, sides: int, plus: int) -> tuple[int, list[int], int, int]:
        return bonus + 1, _totals(dice, sides), sides**dice, plus

    claw, spear = attack(8, 2, 6, 5), [attack(4, 1, 8, 2)]
    attacks = [[attack(7, 1, 10, 4)] * 2, [attack(7, 4, 6, 4)], [], [attack(7, 2, 10, 0)]]
    attacks += [[attack(8, 2, 10, 5), claw, claw], spear, spear, spear]
    four_d6, two_d8, two_d4 = _totals(4, 6), _totals(2, 8), _totals(2, 4)
    wins = all_rounds = fighter_down = cleric_down = wizard_down = 0
    for _ in range(runs):
        rolls = [floor(random() * 20) * 32 + place for place in places]
        order = sorted(everyone, key=rolls.__getitem__, reverse=True)
        living, foes = [who for who in order if who < 4], [who for who in order if who >= 4]
        heroes, health = living[:], list(full)
        frightened, successes, failures = [False] * 4, [0] * 4, [0] * 4
        blessed: list[int] = []
        cleric_slots, shields, fireballs, rounds = 5, 3, 2, 0
        has_wind = has_breath = has_presence = can_dodge = True
        shielded = False
        while heroes and foes:
            rounds += 1
            for who in order:
                if who >= 4:
                    if not health[who]:
                        continue
                    blows, breath = attacks[who], 0
                    if who == wyrm:
                        if has_presence:
                            has_presence = False
                            for hero in heroes:
                                luck = floor(random() * 4) + 1 if hero in blessed else 0
                                frightened[hero] = floor(random() * 20) + wisdom_save[hero] + luck < 15
                        if has_breath or random() < 1 / 3:
                            has_breath, pool, blows = False, heroes[:], []
                            breath = four_d6[floor(random() * 1296)] + four_d6[floor(random() * 1296)]
                            while pool and len(blows) < 3:
                                blows.append(pool.pop(floor(random() * len(pool))))
                    for blow in blows:
                        if breath:
                            target = blow
                            luck = floor(random() * 4) + 1 if target in blessed else 0
                            saved = floor(random() * 20) + dexterity_save[target] + luck >= 15
                            dealt = breath // 2 if saved else breath
                        else:
                            bonus, damage, ways, dealt = blow
                            target, face = heroes[floor(random() * len(heroes))], floor(random() * 20)
                            if face == 19:
                                dealt += damage[floor(random() * ways)]
                            elif face + bonus < armour[target]:
                                continue
                            elif target == wizard and face + bonus < 19 and (shielded or shields):
                                shields -= not shielded
                                shielded = True
                                continue
                            dealt += damage[floor(random() * ways)]
                            if target == rogue and can_dodge:
                                dealt, can_dodge = dealt // 2, False
                        health[target] = left = health[target] - dealt
                        if left <= 0:
                            health[target] = successes[target] = failures[target] = 0
                            heroes.remove(target)
                            if not heroes:
                                break
                            if -left >= full[target]:
                                failures[target] = 3
                                living.remove(target)
                            if target == cleric:
                                blessed = []
                        elif target == cleric and blessed:
                            luck = floor(random() * 4) + 1 if cleric in blessed else 0
                            if floor(random() * 20) + 3 + luck < max(10, dealt // 2):
                                blessed = []
                    if heroes:
                        continue
                    break

                if who == rogue:
                    can_dodge = True
                elif who == wizard:
                    shielded = False
                if not health[who]:
                    if successes[who] >= 3 or failures[who] >= 3:
                        continue
                    if (face := floor(random() * 20)) < 19:
                        if face and face + (floor(random() * 4) + 2 if who in blessed else 1) >= 10:
                            successes[who] += 1
                        else:
                            failures[who] += 1 if face else 2
                            if failures[who] >= 3:
                                living.remove(who)
                        continue
                    health[who] = 1
                    heroes = [one for one in living if health[one]]

                if who == cleric:
                    if cleric_slots:
                        least = 999
                        for ally in living:
                            if health[ally] < least:
                                target, least = ally, health[ally]
                        if least * 4 <= full[target]:
                            cleric_slots -= 1
                            health[target] += two_d4[floor(random() * 16)] + 4
                            if not least:
                                heroes = [one for one in living if health[one]]
                    if rounds == 1:
                        cleric_slots -= 1
                        blessed = sorted(living, key=health.__getitem__)[:3]
                    else:
                        target = foes[0] if len(foes) == 1 else min(foes, key=health.__getitem__)
                        if floor(random() * 20) + dexterity_save[target] < 15:
                            health[target] -= two_d8[floor(random() * 64)]
                            if health[target] <= 0:
                                health[target] = 0
                                foes.remove(target)
                elif who == wizard and fireballs:
                    fireballs -= 1
                    burn = four_d6[floor(random() * 1296)] + four_d6[floor(random() * 1296)]
                    for target in foes[:]:
                        saved = floor(random() * 20) + dexterity_save[target] >= 15
                        health[target] -= burn // 2 if saved else burn
                        if health[target] <= 0:
                            health[target] = 0
                            foes.remove(target)
                else:
                    if who == fighter and has_wind and health[fighter] * 2 <= full[fighter]:
                        has_wind = False
                        health[fighter] += floor(random() * 10) + 7
                    for bonus, damage, ways, dealt in attacks[who]:
                        target = foes[0] if len(foes) == 1 else min(foes, key=health.__getitem__)
                        face = floor(random() * 20)
                        if frightened[who] and (other := floor(random() * 20)) < face:
                            face = other
                        if who in blessed:
                            bonus += floor(random() * 4) + 1
                        if face == 19:
                            dealt += damage[floor(random() * ways)]
                        elif not face or face + bonus < armour[target]:
                            continue
                        health[target] = left = health[target] - dealt - damage[floor(random() * ways)]
                        if left <= 0:
                            health[target] = 0
                            foes.remove(target)
                            if not foes:
                                break
                if not foes:
                    break
                if frightened[who]:
                    luck = floor(random() * 4) + 1 if who in blessed else 0
                    frightened[who] = floor(random() * 20) + wisdom_save[who] + luck < 15
        wins += not foes
        all_rounds += rounds
        fighter_down += not health[fighter]
        cleric_down += not health[cleric]
        wizard_down += not health[wizard]
    return Totals(wins, all_rounds, {"Fighter": fighter_down, "Cleric": cleric_down, "Wizard": wizard_down})
