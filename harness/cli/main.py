"""The entry point: it parses the arguments, calls the command and turns its outcome into an exit status."""

import argparse
import os
import sys
import traceback
import warnings
from collections.abc import Sequence

from harness.cli.commands import EXAMPLES
from harness.cli.registry import PARSER
from solvers.runtime.errors import InputError

FAILED, BAD_INPUT, INTERRUPTED, TERMINATED = 1, 2, 130, 143


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """Overrides may stand on both sides of a flag, which argparse's subcommands do not allow for."""
    PARSER.epilog = EXAMPLES
    arguments, rest = PARSER.parse_known_args(argv)
    if strays := [word for word in rest if word.startswith("-") or "words" not in arguments]:
        PARSER.error(f"unrecognized arguments: {' '.join(strays)}")
    arguments.words = [*getattr(arguments, "words", []), *rest]
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(argv)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            outcome = arguments.action(arguments)
        return (0 if outcome else FAILED) if isinstance(outcome, bool) else outcome or 0
    except InputError as error:
        if getattr(arguments, "debug", False):
            traceback.print_exc()
        print(f"riskbench: error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt as interruption:
        print(f"\nriskbench: stopped. {arguments.if_stopped}.", file=sys.stderr)
        return INTERRUPTED if type(interruption) is KeyboardInterrupt else TERMINATED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
