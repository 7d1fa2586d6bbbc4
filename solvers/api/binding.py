"""From the names of a problem and a solver to the code that runs, with the refusal of impossible pairs."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from solvers.api.arrays import read_only
from solvers.api.catalog import OURS, Catalog, Loaded, targets
from solvers.api.installed import absence, in_a_line
from solvers.api.names import BUILT_IN, FALLBACKS, SECOND_METHOD, Spec
from solvers.api.regularizers import BoundRegularizer, split_options
from solvers.api.typed import complete, default_keywords, keywords
from solvers.driver.method import Solver, refusal
from solvers.linalg.data import Data
from solvers.linalg.shards.array import Sharded
from solvers.problems.base import Problem
from solvers.problems.linear.composite import as_problem
from solvers.problems.linear.sharded import sharded_problem
from solvers.runtime.errors import InputError
from solvers.runtime.memory import memory_size
from solvers.runtime.spelling import unknown

#: No run does with fewer vectors of weights: the start, the iterate, a gradient, and the measured copies.
VECTORS_NEEDED = 6


class Refused(InputError):
    """Each part is valid, but they cannot run together."""


@dataclass(frozen=True)
class Bound:
    """A problem's class or a solver's generator, with all of its keywords."""

    #: What `Catalog.target` returns.
    target: Any
    keywords: Mapping[str, Any]
    #: That of a linear problem. Its options are among the keywords.
    regularizer: BoundRegularizer | None = None
    #: For `auto`, the generator that runs the solver and replaces it if it stalls.
    wrapper: Any = None

    def problem(self, data: Data, lam: float) -> Problem:
        options, regularizer = self.keywords, self.regularizer
        with self.target.blamed(), regularizer.target.blamed() if regularizer else nullcontext():
            if regularizer and regularizer.options is not None:
                options = {key: value for key, value in options.items() if key not in regularizer.options}
                options |= {"regularizer": regularizer.target.load()(**regularizer.options)}
            if isinstance(data.X, Sharded):
                return sharded_problem(self.target.load(), data, lam, **options)
            return self.target.load()(read_only(data), lam, **options)

    def solver(self) -> Solver:
        solver = partial(self.target.load(), **self.keywords)
        return partial(self.wrapper.load(), solver) if self.wrapper else solver

    def targets(self) -> list[Any]:
        """All the code that it names."""
        return list(filter(None, [self.target, self.regularizer and self.regularizer.target, self.wrapper]))

    def departures(self) -> dict[str, Any]:
        """The keywords that are not at their defaults."""
        defaults = default_keywords(self.regularizer.target.load(), 0) if self.regularizer else {}
        defaults |= default_keywords(self.target.load())
        return {key: value for key, value in self.keywords.items() if value != defaults[key]}


def problem_target(spec: Spec, catalog: Catalog = OURS) -> Any:
    """The code of a problem, which must be a subclass of `Problem`."""
    target = spec["class"] if "class" in spec else next(targets(catalog, "problem", spec))
    loaded = target.load()
    if not (isinstance(loaded, type) and issubclass(loaded, Problem)):
        raise InputError(f"the target of the problem {spec['name']} must be a subclass of riskbench.Problem")
    return target


def load_problem(problem: Any) -> tuple[Spec, type[Problem]]:
    """The spec and the class of a problem as `solve` takes it: one of our names, a class, or a `RowLoss`."""
    if isinstance(problem, str):
        spec = OURS.get("problem", problem)
        return spec, problem_target(spec).load()
    problem = as_problem(problem)
    if not (isinstance(problem, type) and issubclass(problem, Problem)):
        raise InputError(f"problem must be a name or a subclass of riskbench.Problem, not {problem!r}")
    return {"name": problem.__name__, "class": Loaded(problem)}, problem


def bind_problem(spec: Spec, options: Mapping[str, Any], catalog: Catalog = OURS) -> Bound:
    """A problem with every option of its own and of its regularizer, checked or at its default."""
    target = problem_target(spec, catalog)
    own, regularizer = split_options(target.load(), spec, options, catalog)
    theirs = (regularizer and regularizer.options) or {}
    return Bound(target, {**complete(target.load(), own, f"option of {spec['name']}"), **theirs}, regularizer)


def bind_solver(
    catalog: Catalog, name: str, settings: Mapping[str, Any], problem: Problem, problem_spec: Spec
) -> Bound:
    """The first of the solver's targets that accepts the problem."""
    if reason := absence(catalog.get("solver", name), catalog):
        raise Refused(f"{name} cannot run: {reason}")
    _check_memory(problem)
    found = first_fit(catalog, name, settings, problem, problem_spec)
    if isinstance(found, Bound):
        return found
    reason = f"{name} cannot solve {problem_spec['name']}: {found.rstrip('.')}"
    if "benchmark" in catalog.get("solver", name):  # Many of them skip a problem, and are only left out.
        raise Refused(reason)
    others = ", ".join(solvers_that_fit(catalog, problem, problem_spec)) or "none"
    raise Refused(f"{reason}. Solvers that can: {others}")


def bind_generator(solver: Any, settings: Mapping[str, Any], problem: Problem, problem_spec: Spec) -> Bound:
    """A solver that is given as a generator function, and not by name."""
    if not callable(solver):
        raise InputError(f"solver must be a name or a generator function, not {solver!r}")
    _check_memory(problem)
    settings = complete(solver, settings, "setting of the solver")
    if reason := refusal(solver, problem, settings):
        raise Refused(f"this solver cannot solve {problem_spec['name']}: {reason}")
    return Bound(Loaded(solver), settings)


def solvers_that_fit(
    catalog: Catalog, problem: Problem, problem_spec: Spec, faults: dict[str, str] | None = None
) -> list[str]:
    """A peer or plug-in that cannot say whether it fits is left out, and `faults` gets the reason."""
    names, faults = [], {} if faults is None else faults
    for name in catalog.names("solver"):
        try:
            if reason := absence(catalog.get("solver", name), catalog):
                faults[name] = reason
            elif isinstance(first_fit(catalog, name, {}, problem, problem_spec), Bound):
                names.append(name)
        except InputError as error:
            faults.setdefault(name, in_a_line(error))
    return names


def setting_names(catalog: Catalog, name: str, problem_spec: Spec) -> set[str]:
    return {key for target, _ in candidates(catalog, name, problem_spec) for key in keywords(target.load())}


def _check_memory(problem: Problem) -> None:
    needed, total = 8 * VECTORS_NEEDED * problem.size, memory_size()
    if needed > total:
        raise Refused(
            f"a model with {problem.size:,} weights needs at least {needed / 2**30:.1f} GiB of memory, "
            f"and this machine has {total / 2**30:.1f} GiB"
        )


def first_fit(
    catalog: Catalog,
    name: str,
    settings: Mapping[str, Any],
    problem: Problem,
    problem_spec: Spec,
    *,
    presets: bool = True,
) -> Bound | str:
    """A binding, or the reasons why there is none. Without `presets`, a config's settings are left out."""
    reasons: dict[str, bool] = {}
    wrapper = catalog.target(SECOND_METHOD, {}) if name.removeprefix(BUILT_IN) == "auto" else None
    for target, preset in candidates(catalog, name, problem_spec):
        solver, given = target.load(), {**(preset if presets else {}), **settings}
        known = {key: value for key, value in given.items() if key in keywords(solver)}
        bound = Bound(target, complete(solver, known, f"setting of {name}"), wrapper=wrapper)
        try:
            with target.blamed():
                reason = refusal(solver, problem, bound.keywords)
        except (Exception, SystemExit) as error:
            if not catalog.get("solver", name).get("requires"):
                raise
            raise Refused(f"{name} is unavailable, as it failed to answer: {in_a_line(error)}") from error
        if reason:
            abilities = getattr(solver, "abilities", ())
            reasons[reason.rstrip(".")] = all(isinstance(problem, ability) for ability in abilities)
        elif unknown_keys := sorted(given.keys() - known):
            reasons[str(unknown(f"setting of {name}:", unknown_keys[0], keywords(solver)))] = True
        else:
            return bound
    # A target that was written for this kind of problem has the more telling reason.
    return "; or ".join([text for text, has_abilities in reasons.items() if has_abilities] or reasons)


def candidates(catalog: Catalog, name: str, problem_spec: Spec) -> Iterator[tuple[Any, Spec]]:
    """The targets that a name stands for, in order of preference, each with its preset."""
    if name.removeprefix(BUILT_IN) != "auto":
        spec = catalog.get("solver", name)
        yield from ((target, spec.get("settings") or {}) for target in targets(catalog, "solver", spec))
        return
    for entry in [*(problem_spec.get("auto") or []), *FALLBACKS]:
        if ":" in entry and not entry.startswith(BUILT_IN):
            yield catalog.target(entry, problem_spec), {}
        else:
            yield from candidates(catalog, entry, problem_spec)
