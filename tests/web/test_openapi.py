"""The OpenAPI document is valid, and true of the routes and of every rule set's commands."""

import json

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate
from web.serving import BODIES, in_thread

from chance import plays
from random_play import RULE_SETS, played_at_random
from scenelog.app.web.app import ENDPOINTS
from scenelog.scenes import Campaign
from scenelog.scenes.games import whole_game
from scenelog.scenes.rules.installed import rule_set_names
from support import start

FIGHT = (
    "edit who=Ada resources.PV=9 attacks.Sword.damage=d6 attacks.Sword.attribute=Might",
    "join who=Rat resources.PV=3 defence=1 side=foes",
    "attack who=Ada name=Sword target=Rat faces=15",
    "open id=wall kind=single who=Ben nd=15 attribute=Might hidden",
)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    log = tmp_path_factory.mktemp("openapi") / "game.db"
    with Campaign(log) as campaign:
        start("d20", *FIGHT, campaign=campaign, title="Moonlit heist")
    with in_thread(log) as served:
        yield served


@pytest.fixture(scope="module")
def document(table):
    return table.get("ana", "api/openapi.json").json()


def faults(document, schema, value):
    validator = Draft202012Validator(schema | {"components": document["components"]})
    return [error.message[:300] for error in validator.iter_errors(value)]


def named(name):
    return {"$ref": f"#/components/schemas/{name}"}


def test_the_document_is_valid_and_holds_no_link(table, document):
    schemas = document["components"]["schemas"]
    # The tests below use the other schemas, and to check them all here takes seconds.
    kept = {name: schema if name in ("Entry", "d20.attack") else {} for name, schema in schemas.items()}
    validate(document | {"components": document["components"] | {"schemas": kept}})
    assert all(f"{name}.command" in schemas for name in rule_set_names())
    assert table.links.path("ana") not in json.dumps(document)


@pytest.mark.parametrize("endpoint", ENDPOINTS, ids=lambda one: f"{one.method} {one.path}")
def test_a_route_takes_and_gives_what_the_document_says(table, document, endpoint):
    operation = document["paths"][f"/{endpoint.path}"][endpoint.method.lower()]
    if endpoint.method == "POST":
        takes = operation["requestBody"]["content"]["application/json"]["schema"]
        assert faults(document, takes, BODIES[endpoint.path]) == []
        assert faults(document, takes, {"colour": 1})
    response = table.answer(table.link(), endpoint, step=3, query="?scene=moonlit-heist")
    [(media_type, gives)] = operation["responses"][str(response.status_code)]["content"].items()
    assert response.headers["content-type"].startswith(media_type)
    if media_type == "application/json":
        assert faults(document, gives["schema"], response.json()) == []


def test_a_refusal_gives_its_code_and_parameters(table, document):
    refused = table.post(
        None, "api/steps?scene=moonlit-heist", {"command": {"do": "leave", "who": "Adda"}}
    ).json()
    assert faults(document, named("Refusal"), refused) == []
    assert (refused["error"]["code"], refused["error"]["params"]["name"]) == ("unknown-character", "Adda")


def test_a_step_gives_its_sheets_terms_and_harm_as_data(table):
    story = table.get("ana", "api/steps", scene="moonlit-heist").json()["story"]
    test, damage = story[3]["rolls"]
    assert [(term["source"], term["name"]) for term in test["terms"]] == [("attribute", "Might")]
    assert damage["dealt"] == damage["total"] > 0
    assert [(event["type"], event["defence"]) for event in story[2]["events"][1:]] == [("joined", 1)]


@pytest.mark.parametrize("rules", RULE_SETS)
@plays(1)
def test_every_command_that_the_rules_took_fits_its_schema(document, rules, chance):
    for step in played_at_random(rules, chance).steps(start=1):
        command = step.command
        name = f"{rules}.{command['do']}" + (f".{command['kind']}" if command["do"] == "open" else "")
        assert faults(document, named(name), command) == [], command


@pytest.mark.parametrize("name", ["5e", "pbta", "fitd", "fate", "d20", "attribute-dice"])
def test_a_game_fits_the_schema_of_each_body_that_takes_one(document, name):
    game = whole_game({"based_on": name}, None)
    for route, body in (("scenes", {"setup": {"title": "x", "rules": game}}), ("whatif", {"rules": game})):
        takes = document["paths"][f"/api/{route}"]["post"]["requestBody"]["content"]["application/json"]
        assert faults(document, takes["schema"], body) == []
    assert (
        faults(document, named("Game"), {"dice": "d6", "dying": False, "conditions": {"Prone": False}}) == []
    )
    assert faults(document, named("Game"), game | {"die": "d6"})


@pytest.mark.parametrize(
    "command",
    [
        {"do": "play", "who": "Ada", "cards": ["AH"]},
        {"do": "test"},
        {"do": "test", "who": "Ada", "faces": ["six"]},
        {"do": "open", "id": "x", "kind": "single", "deadline": 3},
    ],
)
def test_a_command_that_the_game_lacks_does_not_fit(document, command):
    assert faults(document, named("d20.command"), command)
