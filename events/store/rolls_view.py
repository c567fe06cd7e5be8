"""The SQL view `rolls`: the public side of each roll as it now stands, as the state lists it."""

_AMENDMENTS = "('adjusted', 'rerolled', 'settled', 'rejudged')"


def _field(name: str, amendment: str | None = None) -> str:
    """The roll's own value, or that of its latest amendment of a kind, if it has one."""
    body = "rolled.body" if amendment is None else f"coalesce({amendment}.body, rolled.body)"
    return f"json_extract({body}, '$.{name}')"


_COLUMNS = {
    "scene": "scenes.name",
    "step": "rolled.step",
    "type": "rolled.type",
    "who": "rolled.who",
    "challenge": _field("challenge"),
    "origin": _field("origin", "reroll"),
    "secret": _field("secret"),
    "dice": f"coalesce({_field('dice', 'reroll')}, {_field('dice')})",
    "faces": _field("faces", "reroll"),
    "cards": _field("cards"),
    "total": f"coalesce({_field('total', 'change')}, {_field('decimal')} + 0.0)",
    "outcome": _field("outcome", "verdict"),
    "kept": _field("kept", "reroll"),
    "critical": f"nullif({_field('critical', 'rescoring')}, 'none')",
    "margin": _field("margin", "verdict"),
    "held": f"{_field('held', 'settlement')} IS NOT NULL",
    "voided": "rolled.voided",
    "label": _field("caption"),
    "target": _field("target"),
}
_SELECTED = ",\n    ".join(f"{value} AS {name}" for name, value in _COLUMNS.items())

# `at` is a scene and a step in one number: SQLite looks a pair up far more slowly.
_FACTS = """typed AS NOT MATERIALIZED (
    SELECT id, scene, step, body, json_extract(body, '$.type') AS type, (scene << 32) + step AS at,
        (scene << 32) + json_extract(body, '$.step') AS named
    FROM events
), voids AS (
    SELECT named FROM typed WHERE type = 'voided'
), corrections AS MATERIALIZED (
    SELECT * FROM typed WHERE type IN ('restated', 'corrected') AND at NOT IN voids
), gone AS (
    SELECT named FROM voids
    UNION SELECT (scene << 32) + value FROM corrections, json_each(body, '$.dropped')
), restated AS (
    SELECT *, at = max(at) OVER (PARTITION BY named) AS latest FROM corrections WHERE type = 'restated'
), facts AS (
    SELECT id, scene, step, at, body, type FROM typed WHERE at NOT IN (SELECT named FROM restated)
    UNION ALL
    SELECT id, scene, json_extract(body, '$.step'), named, json_extract(body, '$.event'),
        json_extract(body, '$.event.type')
    FROM restated WHERE latest
)"""
"""Each step's events as the latest correction that stands has them, and the steps that are `gone`."""

# An amendment belongs to its character's latest roll that was held, and a second judgement to their latest
# test that was no save. The window finds both in one pass. A condition's dice are part of their test.
ROLLS_VIEW = f"""CREATE VIEW rolls AS
WITH {_FACTS}, rolled AS MATERIALIZED (
    SELECT row_number() OVER (ORDER BY at, id) AS id, scene, step, body, type,
        json_extract(body, '$.who') AS who, at IN gone AS voided
    FROM facts
    WHERE type IN {_AMENDMENTS} OR (type NOT IN ('shuffled', 'dice-added')
        AND json_extract(body, '$.origin') IS NOT NULL AND json_extract(body, '$.purpose') IS NOT 'bonus')
), standing AS (
    SELECT id, type, json_extract(body, '$.critical') AS critical, CASE type
        WHEN 'rejudged' THEN max(id) FILTER (
            WHERE type IN ('tested', 'played') AND json_extract(body, '$.call.kind') IS NOT 'save'
        ) OVER own
        ELSE max(id) FILTER (WHERE json_extract(body, '$.held')) OVER own
    END AS roll
    FROM rolled WHERE NOT voided WINDOW own AS (PARTITION BY scene, who ORDER BY id)
), latest AS (
    SELECT roll,
        max(id) FILTER (WHERE type = 'rerolled') AS reroll,
        max(id) FILTER (WHERE type IN ('adjusted', 'rerolled')) AS change,
        max(id) FILTER (WHERE type = 'rerolled' OR critical IS NOT NULL) AS rescoring,
        max(id) FILTER (WHERE type IN ('settled', 'rejudged')) AS verdict,
        max(id) FILTER (WHERE type = 'settled') AS settlement
    FROM standing WHERE type IN {_AMENDMENTS} GROUP BY roll
)
SELECT
    {_SELECTED}
FROM rolled
JOIN scenes ON scenes.id = rolled.scene AND NOT scenes.retired
LEFT JOIN latest ON latest.roll = rolled.id
LEFT JOIN rolled AS reroll ON reroll.id = latest.reroll
LEFT JOIN rolled AS change ON change.id = latest.change
LEFT JOIN rolled AS rescoring ON rescoring.id = latest.rescoring
LEFT JOIN rolled AS settlement ON settlement.id = latest.settlement
LEFT JOIN rolled AS verdict ON verdict.id = latest.verdict
WHERE rolled.type NOT IN {_AMENDMENTS}
ORDER BY rolled.id"""
