"""A scene that is played from typed lines, as at the prompt."""

from scenelog.scenes import Campaign
from scenelog.scenes.lines import parse_line


def played(rules, *lines, campaign=None, **setup):
    scene = (campaign or Campaign()).start(title="Test", rules=rules, seed=1, **setup)
    for line in lines:
        fields = parse_line(line, scene.rule_set, scene.state)
        scene.do(fields.pop("do"), **fields)
    return scene
