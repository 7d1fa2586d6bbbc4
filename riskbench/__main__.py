"""`python -m riskbench`."""

import gc
import sys

from harness.cli import main as cli


def main() -> int:
    """Searching the imported modules for garbage, as they load and at exit, is a third of a short command."""
    if sys.argv[1:2] not in (["fit"], ["predict"]):  # The others may run users' code, and time it.
        return cli.main()
    gc.set_threshold(100_000)
    status = cli.main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
