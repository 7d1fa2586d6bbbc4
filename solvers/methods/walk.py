"""Steps along lines whose scores are carried from each point to the next."""

from typing import Any

from solvers.linalg.data import Array
from solvers.problems.abilities import Line, Position

#: Scores are computed afresh once the terms in them have shrunk by this factor.
SHRUNK = 4.0


class Walk:
    """Carried scores keep the rounding errors of the largest point on the way.

    A bound allows only for the errors of the point where it is taken, so those must not be far smaller.
    """

    def __init__(self, problem: Any, start: Array) -> None:
        self.problem = problem
        self.largest = 1.0 + self.problem.size_of_terms(start)

    def exact_step(self, here: Position, p: Array) -> tuple[float, Position] | None:
        """The best step along p and its position, or None if that is no step at all."""
        line = self.problem.line(here, p)
        eta = line.minimiser()
        return (eta, self.along(line, eta)[0]) if eta > 0.0 else None

    def along(self, line: Line, *etas: float) -> list[Position]:
        """The positions at these steps. The walk goes on from the first."""
        positions = [line.at(eta) for eta in etas]
        size = 1.0 + self.problem.size_of_terms(positions[0].w)
        if self.largest > SHRUNK * size:
            self.largest = size
            return [self.problem.at(position.w) for position in positions]
        self.largest = max(self.largest, size)
        return positions
