"""A chat bot in small: it prints each step as it lands, and makes the moves that the table waits for.

python bot.py LINK
"""

import json
import secrets
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def events(link):
    """Each server-sent event's kind and data."""
    with urlopen(link + "api/events") as stream:
        for line in stream:
            field, _, value = line.decode().rstrip("\n").partition(": ")
            if field == "event":
                kind = value
            elif field == "data":
                yield kind, json.loads(value)


def send(link, command, seen):
    """`seen` and `nonce` make the dice witnessed. With `request`, sending it again would roll nothing."""
    move = {
        "command": command,
        "seen": seen,
        "nonce": secrets.token_hex(16),
        "request": secrets.token_hex(16),
    }
    request = Request(link + "api/steps", json.dumps(move).encode(), {"Content-Type": "application/json"})
    try:
        with urlopen(request) as answer:
            print("Keep this receipt:", json.load(answer)["receipt"], flush=True)
    except HTTPError as refusal:
        error = json.load(refusal)["error"]
        if error["code"] != "stale":  # Someone was quicker, and a new table is on its way.
            print("Refused:", error["message"], flush=True)


def due_command(table):
    """The first roll, answer or end of turn that is due, with the first choice in each needed blank."""
    for move in table["moves"]:
        needed = [blank for blank in move["blanks"] if blank.get("required")]
        simple = move["command"]["do"] in ("test", "attack", "react", "pass", "end-turn")
        if move["due"] and simple and all(blank.get("choices") for blank in needed):
            return move["command"] | {blank["name"]: blank["choices"][0] for blank in needed}
    return None


def main(link):
    for kind, data in events(link):
        if kind == "step":
            for spans in data["lines"]:
                print("".join(text for text, _tone in spans), flush=True)
            if data["command"]["do"] == "close":
                return
        elif kind == "table" and (command := due_command(data)):
            send(link, command, data["receipt"])


if __name__ == "__main__":
    main(sys.argv[1])
