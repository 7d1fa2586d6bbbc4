"""A round: the shards compute what a sum needs, and each returns its part.

A shard keeps the arrays that are still in use, but only as a cache. Each has a record of the operations that
made it, so a shard that has lost its cache repeats them, and gets the same digits.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from threading import RLock
from typing import Any, NamedTuple
from uuid import uuid4
from weakref import WeakValueDictionary

import numpy as np

from solvers.linalg.data import Array, Features
from solvers.linalg.matrix import Matrix
from solvers.linalg.shards.array import Node, Sharded
from solvers.linalg.threads import split
from solvers.runtime.clock import Clock
from solvers.runtime.interrupts import checkpoint

#: As an argument, this stands for the shard itself.
SHARD = Node(0, id, ())


class Shard:
    """Checked rows, with their labels as they were given and their weights, which are positive."""

    def __init__(self, X: Features, y: Array, weights: Array | None, is_shared: bool = False) -> None:
        self.X, self.y, self.weights = X, y, weights
        #: Whether X is the memory of a block that Dask holds already, and so must not count twice.
        self.is_shared = is_shared
        #: The session that the cache belongs to, and its arrays by their keys.
        self.cache: tuple[str, dict[int, Any]] = "", {}

    @cached_property
    def matrix(self) -> Matrix:
        return Matrix(self.X)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "matrix"} | {"is_shared": False}

    def __sizeof__(self) -> int:
        """Dask plans its memory by this."""
        X = self.X
        size = X.nbytes if isinstance(X, np.ndarray) else X.data.nbytes + X.indices.nbytes
        return int(self.y.nbytes + (0 if self.is_shared else size))


class MappedShard(Shard):
    """Rows of a file, which are read and converted whenever they are needed. `rows` selects among them."""

    def __init__(self, X: Array, y: Array, weights: Array | None, rows: Array | None) -> None:
        super().__init__(X, y, weights)
        self.rows = slice(None) if rows is None else rows

    @property
    def matrix(self) -> Matrix:
        matrix = Matrix(np.require(self.X[self.rows], np.float64, ["C", "A", "E"]))
        matrix.keep_dense()
        return matrix


class Key(NamedTuple):
    """An argument that an earlier step has computed."""

    key: int


class Program(NamedTuple):
    session: str
    #: The key, the function and the arguments of each step. The last one's value is the reply.
    steps: list[tuple[int, Callable[..., Any], list[Any]]]
    #: The keys that the shard holds afterwards.
    kept: set[int]

    def run(self, shard: Shard) -> tuple[Any] | None:
        """Return the reply, or None if the shard lacks a value that it was taken to hold."""
        values = {SHARD.key: shard} | (shard.cache[1] if shard.cache[0] == self.session else {})
        uses = Counter(each.key for step in self.steps for each in step[2] if isinstance(each, Key))
        if (uses.keys() | self.kept) - values.keys() - {step[0] for step in self.steps}:
            return None
        for key, function, arguments in self.steps:
            values[key] = function(*(values[a.key] if isinstance(a, Key) else a for a in arguments))
            for used in (each.key for each in arguments if isinstance(each, Key)):
                uses[used] -= 1
                if not uses[used] and used not in self.kept:
                    del values[used]
        shard.cache = self.session, {key: values[key] for key in self.kept}
        return (values[key],)


class Shards(ABC):
    """The shards of one dataset, as the process that runs the solver sees them."""

    #: The work that a round costs beside its arithmetic, in visits to a non-zero.
    round_work = 0.0
    #: Whether a matrix that is derived from the rows may be kept, which takes a copy's memory.
    keeps_copies = True

    def __init__(self, count: int) -> None:
        #: The numbers of the shards that take part.
        self.numbers = list(range(count))
        self._last_key = 0
        self._begin_session()

    def _begin_session(self) -> None:
        self.live: WeakValueDictionary[int, Sharded] = WeakValueDictionary()
        #: While this clock runs, it is charged for the work of other processes.
        self.clock, self.threads = Clock(), 1
        self._session, self._lock = uuid4().hex, RLock()
        self._held: set[int] = set()

    def __getstate__(self) -> dict[str, Any]:
        return {"numbers": self.numbers, "_last_key": self._last_key}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin_session()

    def node(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Node:
        """Arrays among the arguments are copied, since a solver may go on to overwrite them."""
        fixed = (
            each.node if isinstance(each, Sharded) else each.copy() if isinstance(each, np.ndarray) else each
            for each in arguments
        )
        with self._lock:
            self._last_key += 1
            return Node(self._last_key, function, tuple(fixed))

    def gather(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> list[Any]:
        checkpoint()
        with self._lock:
            last = self.node(function, arguments)
            nodes = _needed([last], self._held)
            kept = self._kept({node.key for node in nodes})
            program = self._program(nodes, kept)
            replies = self.run(program, self.numbers)
            while missing := [number for number in self.numbers if number not in replies]:
                self.wait_for(missing)
                replies |= self.run(self._program(_needed([last, *kept], ()), kept), missing)
            self._held = program.kept
            return [replies[number][0] for number in self.numbers]

    def _kept(self, computed: set[int]) -> list[Node]:
        """The values that will still be in use once these have been computed."""
        for key in sorted(computed, reverse=True):
            if (array := self.live.get(key)) is not None and array.is_kept:
                array.inputs = []
        return [
            array.node
            for key, array in list(self.live.items())
            if array.is_kept and (key in computed or key in self._held)
        ]

    def _program(self, nodes: list[Node], kept: list[Node]) -> Program:
        steps = [
            (node.key, node.function, [Key(a.key) if isinstance(a, Node) else a for a in node.arguments])
            for node in nodes
        ]
        return Program(self._session, steps, {node.key for node in kept})

    @abstractmethod
    def run(self, program: Program, numbers: list[int]) -> dict[int, tuple[Any]]:
        """The replies of those of these shards that can give one."""

    def wait_for(self, numbers: list[int]) -> None:  # noqa: B027
        """Return once these shards exist again."""


class LocalShards(Shards):
    """Shards that this process reads in turn."""

    keeps_copies = False

    def __init__(self, shards: list[Shard]) -> None:
        super().__init__(len(shards))
        self._shards = shards

    def run(self, program: Program, numbers: list[int]) -> dict[int, tuple[Any]]:
        def work(start: int, stop: int) -> list[tuple[int, Any]]:
            return [(number, program.run(self._shards[number])) for number in numbers[start:stop]]

        parts = split(self.threads, len(numbers), work)
        return {number: reply for part in parts for number, reply in part if reply}


def _needed(nodes: Iterable[Node], held: Collection[int]) -> list[Node]:
    """These nodes and all that they need beyond what is held, in the order in which they were made."""
    found, pending = {}, list(nodes)
    while pending:
        node = pending.pop()
        if node.key not in found and node.key not in held and node.key != SHARD.key:
            found[node.key] = node
            pending += [each for each in node.arguments if isinstance(each, Node)]
    return [found[key] for key in sorted(found)]
