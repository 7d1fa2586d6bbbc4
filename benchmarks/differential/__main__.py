"""python -m benchmarks.differential [--seeds FIRST STOP] [--problems ...] [--solvers ...] [--record FILE]"""

import argparse
import json
import sys
from contextlib import closing
from itertools import product
from pathlib import Path

from benchmarks.differential.families import families
from benchmarks.differential.guard import Guard
from benchmarks.differential.runner import FAULTS, records, summarise


def main() -> int:
    parser = argparse.ArgumentParser(description="Try every solver with a bound on harsh problems.")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 20), metavar=("FIRST", "STOP"))
    parser.add_argument("--problems", nargs="+", choices=list(families()), default=list(families()))
    parser.add_argument("--solvers", nargs="+", default=(), help="only these solvers")
    parser.add_argument("--hang", type=float, default=120, help="CPU seconds after which a solve has hung")
    parser.add_argument("--record", type=Path, help="a file of JSON lines; cases that it holds are not rerun")
    options = parser.parse_args()
    stored = options.record.read_text().splitlines() if options.record and options.record.exists() else []
    found = [json.loads(line) for line in stored]
    done = {(record["seed"], record["family"]) for record in found}
    with closing(Guard(options.hang)) as guard:
        for seed, family in product(range(*options.seeds), options.problems):
            new = [] if (seed, family) in done else list(records(family, seed, guard.call, options.solvers))
            found += new
            for record in new:
                if record["verdict"] in FAULTS or (
                    record["solver"] == "auto" and record["verdict"] != "converged"
                ):
                    print(*record.values(), sep=" | ", file=sys.stderr)
            if options.record:
                with options.record.open("a") as file:
                    file.writelines(json.dumps(record) + "\n" for record in new)
    summarise(found)
    return any(record["verdict"] in FAULTS for record in found)


if __name__ == "__main__":
    sys.exit(main())
