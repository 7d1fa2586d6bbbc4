"""The mathematics: docs/architecture.md has its layers."""

import sys

from solvers.moved import OldPaths

sys.meta_path.append(OldPaths())
