"""Telling apart datasets that have one name, such as jan/train.csv and feb/train.csv."""

from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter
from pathlib import PurePosixPath

from harness.containers import group_by
from harness.store.files import Record


def told_apart(records: list[Record]) -> list[Record]:
    """The records, with a `dataset_label` of their own for data that differ under one name."""
    namesakes = group_by(records, itemgetter("dataset", "dataset_label"))
    labels = {name: _labels(name[1], group) for name, group in namesakes.items()}
    return [r | {"dataset_label": labels[r["dataset"], r["dataset_label"]][r["data_hash"]]} for r in records]


def shortest_names(files: Iterable[str]) -> dict[str, str]:
    """Map each path to its file's name, after as much of its folder as tells it from its namesakes."""
    names = {file: PurePosixPath(file).name for file in files}
    return {
        file: _distinct_folder(file, {other for other in names if names[other] == name}).lstrip("/") + name
        for file, name in names.items()
    }


def _labels(label: str, records: list[Record]) -> dict[str, str]:
    """Label each data hash, with as much of the file's folder as tells it apart, or else with the hash."""
    files: dict[str, str] = {}
    for record in records:
        files[record["data_hash"]] = files.get(record["data_hash"]) or record.get("data_file", "")
    labels = {key: _distinct_folder(file, set(files.values())) + label for key, file in files.items()}
    # The hash covers the labels as the problem reads them, so it may differ between problems on one file.
    hashes = defaultdict(set)
    for record in records:
        hashes[labels[record["data_hash"]], record["problem"]].add(record["data_hash"])
    alike = {key for found in hashes.values() if len(found) > 1 for key in found}
    return {key: f"{text} [{key[:6]}]" if key in alike else text for key, text in labels.items()}


def _distinct_folder(file: str, files: set[str]) -> str:
    """The shortest end of a file's folder that none of the others' has, such as `jan/`."""
    own = PurePosixPath(file).parent.parts
    others = [PurePosixPath(other).parent.parts for other in files - {file}]
    for depth in range(1, len(own) + 1):
        if others and all(parts[-depth:] != own[-depth:] for parts in others):
            return f"{PurePosixPath(*own[-depth:])}/"
    return ""
