"""Taking out of a record what tells of its author's machine, before it goes into a pack."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.store.files import Record
from harness.store.naming import shortest_names

#: The folders of an absolute path, on Unix or Windows, but not those of a URL.
_FOLDERS = re.compile(r"""(?<![\w:/.)\]])~?/(?:[^/\s"',;:()]+/)+|\b[A-Za-z]:\\(?:[^\\\n"':]+\\)+""")


def shareable_runs(records: list[Record]) -> list[Record]:
    """Leave out hosts and tracebacks, and of a path all that is not needed to tell two data files apart."""
    names = shortest_names(record["data_file"] for record in records if record.get("data_file"))
    changes: dict[str, Callable[[str], str | None]] = {
        **dict.fromkeys(("host", "worker", "traceback"), lambda _: ""),
        **dict.fromkeys(("error", "notes"), without_folders),
        "data_file": names.get,
    }
    return [
        without_home(
            record | {key: change(record[key]) for key, change in changes.items() if record.get(key)}
        )
        for record in records
    ]


def without_folders(message: str) -> str:
    return _FOLDERS.sub("", without_home(message))


def without_home(value: Any) -> Any:
    """Write the home folder as `~` in every text of a record, including the texts that are JSON."""
    if isinstance(value, dict):
        return {key: without_home(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(without_home, value))
    if not isinstance(value, str) or not (home := Path.home()).name:
        return value
    forms = map(re.escape, (json.dumps(str(home))[1:-1], str(home), home.as_posix()))
    return re.sub(rf"(?<![\w.])(?:{'|'.join(forms)})(?![\w-])", "~", value)
