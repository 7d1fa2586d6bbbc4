"""The `@command` decorator, which makes a function a subcommand of `riskbench`."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from typing import Any, TypeAlias

Argument: TypeAlias = Callable[[ArgumentParser], object]
Action: TypeAlias = Callable[[Namespace], int | None]

PARSER = ArgumentParser(
    "riskbench",
    description="Solvers for regularized risk minimization, and the trials that compare them.",
    formatter_class=RawDescriptionHelpFormatter,
)
_SUBCOMMANDS = PARSER.add_subparsers(dest="command", required=True)


def argument(names: str, help: str, **options: Any) -> Argument:
    """Declare an argument as argparse's `add_argument` would. One with no options is an on-off flag."""
    return lambda parser: parser.add_argument(
        *names.split(), help=help, **options or {"action": "store_true"}
    )


_COMMON = (
    argument("--results-dir", "where runs and figures are (results)", default="results", metavar="DIR"),
    argument("--config-dir", "a folder of your own configs", action="append", default=[], metavar="DIR"),
    argument("--benchopt", "a benchopt benchmark", dest="config_dir", action="append", metavar="DIR"),
    argument("--data-dir", "where datasets are (or RISKBENCH_DATA)", metavar="DIR"),
    argument("--mirror", "get datasets from here alone (or RISKBENCH_MIRROR)", metavar="URL|DIR"),
    argument("--offline", "never download (or RISKBENCH_OFFLINE=1)", action="store_true", default=None),
)


def command(
    *arguments: Argument,
    epilog: str | None = None,
    if_stopped: str = "Finished files are kept, and the same command resumes",
    common: bool = True,
) -> Callable[[Action], Action]:
    """Register a function as the command of its name. Its docstring is the command's help.

    `if_stopped` is what a user is told after Ctrl-C. A positional argument named `words` may stand on both
    sides of a flag. A command that needs no results, configs or named datasets leaves out the `common` flags.
    """

    def register(action: Action) -> Action:
        name, about = action.__name__.rstrip("_"), action.__doc__
        parser = _SUBCOMMANDS.add_parser(
            name, help=about, description=about, epilog=epilog, formatter_class=RawDescriptionHelpFormatter
        )
        for add in (*_COMMON, *arguments) if common else arguments:
            add(parser)
        parser.set_defaults(action=action, if_stopped=if_stopped)
        return action

    return register
