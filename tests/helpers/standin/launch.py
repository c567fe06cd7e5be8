"""`python -m standin.launch URL ARGS…` runs `scenelog ARGS…` against the stand-in at URL."""

import sys

from scenelog.app.cli.__main__ import run

from .patching import pointed_at

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with pointed_at(sys.argv.pop(1)):
        run()
