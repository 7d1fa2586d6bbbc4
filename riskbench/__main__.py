"""`python -m riskbench`."""

import gc
import sys

from harness.cli import main as cli


def main(argv: list[str] | None = None) -> int:
    """At exit, searching the imported modules for garbage would be a large part of a short command."""
    status = cli.main(argv)
    # The other commands may run users' code that leaves files open.
    if argv is None and sys.argv[1:2] in (["fit"], ["predict"]):
        gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
