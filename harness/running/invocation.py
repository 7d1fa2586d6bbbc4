"""A `riskbench run` as it is stored with its cells: without the flags that change no result."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Invocation:
    overrides: tuple[str, ...]
    config_dirs: tuple[str, ...] = ()
    data: str | None = None
    test_data: str | None = None
    label: str | None = None

    @classmethod
    def read(cls, line: str) -> "Invocation":
        words = shlex.split(line)[2:]
        first = next((at for at, word in enumerate(words) if word.startswith("--")), len(words))
        flags = list(zip(words[first::2], words[first + 1 :: 2], strict=False))
        folders = tuple(value for flag, value in flags if flag == "--config-dir")
        return cls(tuple(words[:first]), folders, *map(dict(flags).get, ("--data", "--test-data", "--label")))

    @property
    def line(self) -> str:
        flags = [("--config-dir", folder) for folder in self.config_dirs]
        given = [*flags, ("--data", self.data), ("--test-data", self.test_data), ("--label", self.label)]
        words = (word for pair in given if pair[1] is not None for word in map(str, pair))
        return shlex.join(["riskbench", "run", *self.overrides, *words])

    @property
    def keys(self) -> set[str]:
        return {word.lstrip("+").partition("=")[0] for word in self.overrides}

    @property
    def data_files(self) -> list[str]:
        return [file for file in (self.data, self.test_data) if file]

    def within(self, folder: Path) -> "Invocation":
        """The same command, with its relative paths taken from this folder."""
        data, test_data = (file and str(folder / file) for file in (self.data, self.test_data))
        folders = tuple(str(folder / own) for own in self.config_dirs)
        return replace(self, config_dirs=folders, data=data, test_data=test_data)
