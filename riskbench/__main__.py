"""`python -m riskbench`."""

import gc
import sys

from harness.cli import main as cli


def main() -> int:
    """At exit, searching the imported modules for garbage would be a large part of a short command."""
    status = cli.main()
    if sys.argv[1:2] in (["fit"], ["predict"]):  # The others may run users' code that leaves files open.
        gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
