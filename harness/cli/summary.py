"""What `riskbench run` prints in place of running: the dry run and the resolved configs."""

import math
from datetime import timedelta

from omegaconf import OmegaConf

from harness.cli.closing import left_out
from harness.figures.terminal import aligned
from harness.running import tuning
from harness.running.command import Command
from solvers.runtime.errors import InputError


def dry_run(command: Command) -> str:
    plans = command.plan(dry=True)
    plans = [*tuning.trials(plans), *tuning.chosen(plans, command.folder, command.say)]
    sweep = command.sweep(plans)
    cells = {sweep.key(entry.cell): entry.cell for plan in plans for entry in plan.entries}
    sweep.prepare(entry.cell for plan in plans for entry in plan.entries)
    states = dict.fromkeys(sweep.stored, "stored") | {sweep.key(cell): "to run" for cell in sweep.pending}
    rows = [[states.get(key, "not repeated"), cell] for key, cell in cells.items()]
    jobs = command.job_count(plans)
    budgets = [(cell.request.seconds or math.inf, sweep.runs_alone(cell)) for cell in sweep.pending]
    shared = [seconds for seconds, alone in budgets if not alone]
    shared += [cell.request.reference_seconds for cell in sweep.references]
    # However cells are dealt to free workers, the last ends within one budget of their mean load.
    longest = min(sum(shared), sum(shared) / jobs + max(shared, default=0))
    longest += sum(seconds for seconds, alone in budgets if alone)
    limit = f"at most {timedelta(seconds=math.ceil(longest))}" if longest < math.inf else "unlimited"
    return "\n".join(
        [
            aligned(rows),
            *left_out(item for plan in plans for item in plan.missing),
            f"\n{len(cells)} cells: {len(sweep.stored)} stored, {len(sweep.pending)} to run; "
            f"{len(sweep.references)} optima to certify.",
            f"Solver time: {limit}, plus loading, compiling and measuring.",
        ]
    )


def configs(command: Command) -> str:
    plans = command.plan(dry=True)
    cells = {entry.cell.run_id(""): entry.cell for plan in plans for entry in plan.entries}
    if not cells:
        raise InputError("\n".join(dict.fromkeys(item["reason"] for plan in plans for item in plan.missing)))
    return "---\n".join(OmegaConf.to_yaml(cell.config) for cell in cells.values()).rstrip()
