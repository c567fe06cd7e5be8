"""Random play in which the game master keeps putting older steps right."""

from hypothesis import note

from random_play import NAMES, Player, random_scene
from scenelog.scenes import Refused


def other_fields(command, chance):
    """Fields that a correction might give a command. Many are refused."""
    number = chance.randint(1, 12)
    options = [{"secret": not command.get("secret")}] if command["do"] in ("test", "play", "roll") else []
    if command["do"] in ("test", "play", "help", "attack"):
        options += [{"modifiers": {"forgotten": chance.choice([-6, -2, 3, 8])}}] * 4
    if command["do"] in ("test", "play", "open") and "nd" in command:
        options += [{"nd": number}, {"nd": number}, {"hidden": not command.get("hidden")}]
    numbers = ("by", "amount", "faces", "modifier", "defence", "rounds", "cost")
    options += [{name: chance.randint(1, 4)} for name in numbers if name in command]
    options += [{name: chance.choice(NAMES)} for name in ("who", "target") if name in command]
    options += [{name: "on second thoughts"} for name in ("text", "reason") if name in command]
    return chance.choice(options or [{}])


def a_correction(commands, chance):
    """`commands` has those of the scene's steps, by number."""
    step = chance.choice(list(commands)[-chance.choice([4, 15, 60]) :])
    if chance.random() < 0.25:
        return {"do": "void", "step": step, "reason": "it never happened"}
    return {"do": "correct", "step": step, "set": other_fields(commands[step], chance), "reason": "misheard"}


def _next_command(state, commands, chance, appeals):
    luck = chance.random()
    if commands and luck < 0.2:
        command = a_correction(commands, chance)
        if appeals and luck < 0.04 and "set" in command:
            command |= {"do": "appeal", "who": commands[command["step"]].get("who")}
        return command
    if state.appeals and luck < 0.22:
        return {"do": "dismiss", "step": min(state.appeals), "reason": "no"}
    if state.turns and 0.22 <= luck < 0.27:
        return {"do": "fight"}
    if 0.22 <= luck < 0.24:
        return {"do": "roll", "dice": "2d4!+dF+d6ro1", "times": 3}
    return Player(state, chance).command()


def corrected_steps(scene, chance, count, *, appeals=True, without=()):
    """Try up to `count` commands, and yield each step taken. Steps in the way are sometimes dropped."""
    commands = {}
    for command in chance.steps(count, lambda chance: _next_command(scene.state, commands, chance, appeals)):
        if command["do"] in without:
            continue
        try:
            step = scene.do(command)
        except Refused as refusal:
            if refusal.code != "in-the-way" or chance.random() < 0.5:
                continue
            note("Sent again, dropping the steps in the way.")
            step = scene.do(command, drop=refusal.params["steps"])  # It named all that were in the way.
        commands[step.number] = step.command
        yield step


def corrected_at_random(rules, chance, count=150, campaign=None, without=()):
    scene = random_scene(rules, chance, campaign)
    for _ in corrected_steps(scene, chance, count, without=without):
        pass
    return scene
