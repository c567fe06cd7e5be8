"""Print the benchmark table: `python3 tasks.py bench`, or `python3 tasks.py bench storage odds`.

Each `bench_NAME.py` beside this file has a `rows()` that measures and yields rows.
"""

import importlib
import sys
from pathlib import Path


def main() -> None:
    known = sorted(file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(known)}.")
    for name in sys.argv[1:] or known:
        print(f"\n### {name}\n\n| work | scenelog | compared with | ratio | target |\n|---|---|---|---|---|")
        for row in importlib.import_module(f"bench_{name}").rows():
            ratio = "" if row.ratio is None else f"{row.ratio:.2f}"
            print(f"| {row.work} | {row.ours} | {row.peer} | {ratio} | {row.target} |", flush=True)


if __name__ == "__main__":
    main()
