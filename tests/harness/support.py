"""A folder of misbehaving plug-ins, and ways to run the command line."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from harness.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
SMALL = ["dataset=breast_cancer", "lam=0.1"]

SOLVERS = '''
import ctypes, os, signal, time
from itertools import count
from pathlib import Path

import numpy as np
from riskbench import Step


def descent(problem, run, *, pause: float = 0.0, fault: str = "", gate: str = ""):
    """Gradient steps from a random start. From seed 1 on, it waits at step 3 until the gate file exists."""
    w = run.w0 + 0.01 * run.rng.normal(size=problem.size)
    for t in count():
        if t == 3:
            if gate and run.seed:
                Path(f"{gate}.{os.getpid()}").touch()
                while not Path(gate).exists():
                    time.sleep(0.02)
            if fault == "raise":
                raise ZeroDivisionError("on purpose")
            if fault == "exit":
                raise SystemExit(3)
            if fault == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            if fault == "stick":
                ctypes.PyDLL(None).sleep(600)  # Compiled code that keeps the GIL.
            if fault == "nan":
                yield Step(t, w * np.nan)
            if fault == "shape":
                yield Step(t, w[1:])
            if fault == "bound":
                yield Step(t, w, lower_bound=5.0)
            if fault == "near_bound":
                yield Step(t, w, lower_bound=0.999 * problem.objective(w))
        yield Step(t, w)
        time.sleep(pause)
        w = w - 0.02 * (problem.risk(w)[1] + problem.lam * w)
'''


def write_plugins(folder):
    (folder / "solver").mkdir(parents=True)
    (folder / "methods.py").write_text(SOLVERS)
    (folder / "solver" / "descent.yaml").write_text("target: methods.py:descent\n")
    return folder


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def cli(capsys, *words):
    """The exit status, and all that was printed."""
    status = main([str(word) for word in words])
    printed = capsys.readouterr()
    return status, printed.out + printed.err


def spawn(*words, **options):
    command = [sys.executable, "-m", "riskbench", *map(str, words)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options}
    return subprocess.Popen(command, env=with_package(), start_new_session=True, **options)


def with_package():
    return os.environ | {"PYTHONPATH": str(ROOT)}


def wait_until(condition, seconds=180):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.05)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
