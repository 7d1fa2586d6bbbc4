"""A pack before it is written: all that it will hold, and any reason not to write it."""

import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.analysis.experiments import labels_now, load_experiment
from harness.analysis.wording import listing
from harness.claims.verdicts import outcomes
from harness.config.catalog import Catalog
from harness.data.parts import parts_of
from harness.data.sources import DataFolder
from harness.running import tuning
from harness.running.command import PathLike
from harness.running.invocation import Invocation
from harness.running.packing.own_files import OwnFiles
from harness.running.packing.readme import reader_files
from harness.running.rerun import invocations, repeating
from harness.store.enclosures import enclose, enclosed, is_portable, would_be_lost
from harness.store.files import Record, experiment_folder, writing_to
from harness.store.manifests import read_manifest, write_manifest
from harness.store.packs import read_pack, write_pack
from harness.store.privacy import without_folders, without_home
from solvers.runtime.errors import InputError

_NO_DATA = re.compile(r"\.(py|ya?ml)$|^(README\.md|requirements\.txt)$")


class Draft:
    """One experiment's pack. An experiment that is a pack already is passed on with the files that it has."""

    def __init__(
        self,
        name: str,
        results_dir: Path,
        config_dirs: Sequence[PathLike],
        data_folder: DataFolder,
        with_data: bool,
    ) -> None:
        self.results_dir, self.data_folder, self.catalog = results_dir, data_folder, Catalog(config_dirs)
        self.stored = load_experiment(name, results_dir, self.catalog)
        if not self.stored.records:
            raise InputError(f"{results_dir} holds no runs of {name}")
        self.own = OwnFiles(data_folder)
        #: The commands whose configs or data are taken along, and every command as it reads in the pack.
        self.carried: list[Invocation] = []
        self.portable: dict[str, Invocation] = {}
        if is_portable(self.stored.folder):
            self.files = enclosed(self.stored.folder)
            if (data := [file for file in self.files if not _NO_DATA.search(file)]) and not with_data:
                raise InputError(f"the pack of {name} holds {listing(data)}: give --with-data to pass it on")
        elif "candidate" in self.stored.runs:  # These runs tuned another experiment, whose command made them.
            self.files = {}
        else:
            self._gather(config_dirs, with_data)
            self.files = self._files(with_data)
        self.manifest = self._manifest()

    def objections(self, into: Path) -> Iterator[str]:
        """Yield each reason for which only `force` writes the pack."""
        name, folder = self.stored.name, experiment_folder(into, self.stored.name)
        if lost := self._displaced(into):
            yield (
                f"{into} already holds {name}, with {lost} runs that this pack does not have. Choose another "
                "folder, pool the two with `riskbench merge`, or give --force to replace it"
            )
        if edited := would_be_lost(folder, self.files):
            yield f"{folder} has its own {listing(edited)}: move that away, or give --force to replace it"
        texts = self.own.texts | {"its command": " ".join(one.line for one in self.portable.values())}
        if telling := [place for place, text in texts.items() if without_home(text) != text]:
            yield (
                f"the pack of {name} would name your home folder in {listing(telling)}. "
                "Use a relative path, or give --force to pack it as it is"
            )
        for changed in filter(None, map(self._changed, self.carried)):
            yield (
                f"your files no longer give the stored runs of {name}: {changed}. "
                "Run it again, or give --force to pack them as they are"
            )

    def write(self, into: Path) -> None:
        """The traces stay whole if thinning them would change the outcome of any case of a claim."""
        stored, folder = self.stored, experiment_folder(into, self.stored.name)
        with writing_to(into):
            write_pack(folder, stored.records, stored.traces)
            write_manifest(into, self.manifest)
            thinned = load_experiment(stored.name, into, self.catalog)
            if outcomes(thinned, self.catalog) != outcomes(stored, self.catalog):
                write_pack(folder, stored.records, stored.traces, thin=False)
            enclose(folder, self.files)

    def _gather(self, config_dirs: Sequence[PathLike], with_data: bool) -> None:
        """Find the user's files, in the folders that are given or else in those that the commands named."""
        name, commands = self.stored.name, invocations(self.stored, config_dirs)
        folders = dict.fromkeys(folder for one in commands.values() for folder in one.config_dirs)
        # The paths in someone else's commands say nothing of the files that have those paths here.
        is_own = not any(run.get("packed") or run.get("merged") for run in self.stored.records)
        if has_configs := bool(config_dirs) or (is_own and all(Path(folder).is_dir() for folder in folders)):
            self.carried = [one for one in commands.values() if one.config_dirs or (with_data and one.data)]
        elif folders:
            warnings.warn(f"give --config-dir, or the pack of {name} lacks its plug-ins", stacklevel=2)
        if self.carried and not config_dirs:
            self.catalog = Catalog(folders)
            self.stored = load_experiment(name, self.results_dir, self.catalog)
        self.portable = self.own.gather(commands, name, self.stored.runs.to_dict("records"), has_configs)
        if unnamed := self.own.unnamed:
            why = "a plug-in computes what it imports, and these files are left out as it does not name them"
            warnings.warn(f"{why}: {listing(unnamed)}", stacklevel=2)

    def _files(self, with_data: bool) -> dict[str, bytes]:
        about = reader_files(self.stored, list(self.portable.values()), self.own, with_data)
        files = {name: text.encode() for name, text in (self.own.texts | without_home(about)).items()}
        for place, file in self.own.data.items() if with_data else ():
            if not file:
                raise InputError(f"cannot find the data file {Path(place).name}: pack where you ran it")
            files |= {Path(place, p.relative_to(file)).as_posix(): p.read_bytes() for p in parts_of(file)}
        return files

    def _manifest(self) -> Record:
        """The stored manifest, with the pack's own paths, and with today's figures and labels."""
        stored = self.stored
        manifest = read_manifest(self.results_dir, stored.name) or {}
        labels = {(run["block"], run["config_id"]): run["label"] for run in stored.runs.to_dict("records")}
        for cell in manifest["cells"]:
            columns = cell["columns"]
            columns["label"] = labels.get((columns["block"], cell["config_id"]), columns["label"])
            if (line := columns.get("command")) and not is_portable(stored.folder):
                bare = Invocation(Invocation.read(line).overrides)  # It is not rerun, and so keeps no path.
                columns["command"] = self.portable.get(line, bare).line
        if manifest["figures"] is not None:
            manifest["figures"] = stored.specs
        missing = [item | {"reason": without_folders(item["reason"])} for item in manifest["missing"]]
        manifest |= {"missing": missing, "labels": labels_now(manifest, self.catalog), "portable": True}
        return dict(without_home(manifest))

    def _displaced(self, into: Path) -> int:
        """Count the runs that the experiment of this name in `into` would lose."""
        name = self.stored.name
        there = read_pack(experiment_folder(into, name))[0]
        if read_manifest(into, name, intact=True):
            there += load_experiment(name, into, self.catalog).records
        old, kept = (
            {(run["run_id"], run["created"]) for run in runs} for runs in (there, self.stored.records)
        )
        return len(old - kept)

    def _changed(self, one: Invocation) -> str:
        """Say how the cells that a command makes today differ from the stored ones, where data is at hand."""
        if not all(Path(file).exists() for file in one.data_files):
            return ""
        command = repeating(one, self.stored, data_dir=self.data_folder.data_dir, offline=True, quiet=True)
        plans = tuning.chosen(command.plan(dry=True), self.results_dir, command.say, command.pinned)
        listed = {(cell["config_id"], cell["seed"]) for cell in self.manifest["cells"]}
        code = {(run["config_id"], run["seed"]): run.get("plugin_hash") for run in self.stored.records}
        left_out = {(item["dataset"], item["solver"]) for item in self.stored.missing}
        for cell in (entry.cell for plan in plans for entry in plan.entries):
            key = cell.config_id, cell.request.seed
            if key not in listed and (cell.request.dataset, cell.request.solver) not in left_out:
                return f"{cell} is not among them"
            if code.get(key) not in (None, cell.plugin_hash):
                return f"the code of {cell} has been edited"
        return ""
