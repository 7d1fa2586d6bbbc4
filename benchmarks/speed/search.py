"""The search for each case's optimum, fastest rival and loosest setting, and the file that keeps them."""

import json
import math
import multiprocessing
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.speed.certified import MAX_SECONDS, TOLERANCE, Certified, Rival
from benchmarks.speed.contests import against_choice
from benchmarks.speed.datasets import examples
from benchmarks.speed.timing import WrongAnswer, in_turns, timed
from riskbench import InputError
from solvers.api.binding import Refused
from solvers.peers.reruns import Call, Effort, Rerun, search
from solvers.runtime.thread_limits import limited_threads

CHOICES = Path(__file__).with_name("choices.jsonl")
#: The gap that is asked of a reference run, and the widest that is accepted.
REFERENCE_GAP, WIDEST_GAP = TOLERANCE / 100, TOLERANCE / 10
#: They are tried in turn. The first fits only multiclass losses with kinks, and refuses the others.
REFERENCE_SOLVERS = ("block_cd", "auto", "dual_cd", "cd")
#: One short call may take this much longer than usual, which must not cost a rival its place.
NOISE_SECONDS = 0.005


class Outcome(NamedTuple):
    """How a rival did within a time limit."""

    #: The loosest setting that sufficed, and its time.
    effort: Effort | None = None
    seconds: float = math.inf
    #: Otherwise how near it came before its time ran out. None if more time would not help.
    excess: float | None = None
    remark: str = ""


def read_choices() -> dict[str, dict[str, Any]]:
    lines = CHOICES.read_text(encoding="utf-8").splitlines() if CHOICES.exists() else []
    return {choice["case"]: choice for choice in map(json.loads, lines)}


def save_choice(choice: dict[str, Any], known_cases: set[str]) -> None:
    """One line a case. Those of cases that no longer exist are dropped."""
    choices = read_choices() | {choice["case"]: choice}
    lines = [
        json.dumps(choices[name], ensure_ascii=False) + "\n" for name in sorted(choices.keys() & known_cases)
    ]
    CHOICES.write_text("".join(lines), encoding="utf-8")


def choose(name: str, case: Certified, earlier: dict[str, Any] | None) -> dict[str, Any]:
    """An earlier choice for the same problem lends its bounds, and keeps any rival that is still faster."""
    earlier = earlier if earlier and earlier["lam"] == case.lams[-1] else None
    bounds = earlier["bounds"] if earlier else lower_bounds(case)
    rivals = {group: fastest(case, candidates, bounds) for group, candidates in case.rivals().items()}
    choice = {"case": name, "lam": case.lams[-1], "rivals": rivals, "bounds": bounds}
    return faster_of(case, choice, earlier) if earlier else choice


def faster_of(case: Certified, choice: dict[str, Any], earlier: dict[str, Any]) -> dict[str, Any]:
    """A search times each rival apart, so noise may favour a slower one. Here the two choices take turns."""
    rivals, contests = dict(choice["rivals"]), [against_choice(case, each) for each in (choice, earlier)]
    for group in rivals:
        new, old = (contest.rivals.get(group) for contest in contests)
        if old:
            times = in_turns([old(), *([new()] if new else [])])
            seconds = [math.inf if isinstance(each, str) else each for each in times]
            if seconds[0] == min(seconds) < math.inf:
                rivals[group] = earlier["rivals"][group]
    return choice | {"rivals": rivals}


def lower_bounds(case: Certified) -> list[float]:
    """Our certificate, whose primal value is checked in NumPy. It is rounded down to nine digits."""
    for solver in REFERENCE_SOLVERS:
        with suppress(InputError):
            results, _ = timed(case.ours(solver=solver, tol=REFERENCE_GAP, max_seconds=3 * MAX_SECONDS))
            bounds = [float(f"{result.lower_bound * (1 - 1e-8):.9g}") for result in results]
            if min(bounds) > 0 and case.excess(case.answer(results), bounds) <= WIDEST_GAP:
                return bounds
    raise WrongAnswer(f"no solver certified the optimum to {WIDEST_GAP:g}")


def fastest(case: Certified, rivals: dict[str, Rival], bounds: list[float]) -> dict[str, Any] | None:
    """Each rival gets a short time, then five times as much, until one arrives and so limits the rest."""
    calls = {}
    for name, rival in rivals.items():
        try:
            calls[name] = rival()
            timed(partial(case.warm_up, name))
        except Refused:
            continue
    if not calls:
        raise InputError("every rival refuses it")
    # The first limit is the time of about a hundred passes over the data.
    limit = 0.05 + 1e-7 * examples(case.data)[0].size * len(bounds) ** 0.5 if len(calls) > 1 else MAX_SECONDS
    waiting, best, winner = dict.fromkeys(calls, 1.0), Outcome(), None
    while waiting:
        for name in sorted(waiting, key=waiting.__getitem__):
            outcome = _in_child(partial(_try, case, calls[name], bounds, min(limit, best.seconds)))
            del waiting[name]
            if outcome.excess is not None:
                waiting[name] = outcome.excess
            if outcome.effort or outcome.remark:
                print(f"    {name}: {outcome.remark or f'{outcome.seconds:.3g} s'}", flush=True)
            if outcome.seconds < best.seconds:
                best, winner = outcome, name
        if best.seconds <= limit or limit >= MAX_SECONDS:
            break
        limit = min(5 * limit, MAX_SECONDS)
    return best.effort and {"name": winner, **best.effort._asdict(), "seconds": float(f"{best.seconds:.3g}")}


def _try(
    case: Certified, call: Call, bounds: list[float], limit: float, report: Callable[[Outcome], None]
) -> None:
    """Each report replaces the one before, so the last stands if a rerun is killed."""
    fit, notes, before = call.prepare(), [], math.inf

    def measured(effort: Effort) -> Rerun:
        attempt, seconds = timed(partial(fit, effort), _cpu_seconds, limit=2.5 * limit + 0.02)
        rerun = Rerun(effort, attempt, seconds, case.excess(attempt, bounds))
        if rerun.objective <= TOLERANCE:
            report(Outcome(effort, seconds))
            sufficed.append(effort)
        elif not sufficed:
            report(Outcome(excess=rerun.objective if math.isfinite(rerun.objective) else math.inf))
        return rerun

    sufficed: list[Effort] = []
    if limit < 1:  # A new process is slow at first, as it touches its memory.
        measured(call.least)
    for last in search(measured, call.least, TOLERANCE, limit, notes):
        if last.objective <= TOLERANCE:
            break
        if (
            not sufficed
            and (last.effort.limit or 0) > 1000
            and math.isclose(last.objective, before, rel_tol=1e-4)
        ):
            return report(Outcome(remark=f"it settles {last.objective:.2g} from the optimum"))
        if last.seconds > 1.2 * limit + NOISE_SECONDS:
            return
        before = last.objective if last.attempt.capped else math.inf
    if notes:
        report(Outcome(remark=f"{notes[0]}, {last.objective:.2g} from the optimum"))
    elif last.seconds < min(2 * limit + NOISE_SECONDS, 1.0):
        again = [last, measured(last.effort), measured(last.effort)]
        if all(rerun.objective <= TOLERANCE for rerun in again):
            report(Outcome(last.effort, min(rerun.seconds for rerun in again)))
        else:
            report(Outcome(remark="the same setting does not always suffice"))


def _cpu_seconds() -> float:
    """While a limit on CPU time is set, Linux moves `time.process_time` only once a tick."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def _in_child(work: Callable[[Callable[[Outcome], None]], None]) -> Outcome:
    """A fork shares the data and the compiled code, and can be killed inside a peer's own loop."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def guarded() -> None:
        try:
            with limited_threads(1):
                work(sender.send)
        except Exception as error:
            sender.send(Outcome(remark=f"it failed: {error!r}"))

    child = multiprocessing.get_context("fork").Process(target=guarded)
    child.start()
    sender.close()
    outcome = Outcome(excess=math.inf)
    try:
        while True:
            outcome = receiver.recv()
    except EOFError:
        child.join()
    crashed = child.exitcode not in (0, -signal.SIGPROF)
    return Outcome(remark=f"it crashed with status {child.exitcode}") if crashed else outcome
