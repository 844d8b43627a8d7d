"""Past audits: open, verify, sign, compare, run again or delete a bundle."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import ipywidgets as ui

from auditlib.compare.answer import Gate
from auditlib.compare.gate import Comparison
from auditlib.compare.table import exhibits
from auditlib.disk import sha256
from auditlib.errors import InputError
from auditlib.escaping import slug
from auditlib.intake.files import find_files
from auditlib.publish.bundle import OUTPUTS
from auditlib.publish.listing import SORT_KEYS, Listed, list_bundles
from auditlib.publish.manifest import (
    MANIFEST,
    SIGNED,
    damage_in,
    file_faults,
    litter,
    read_manifest,
)
from auditlib.results import words as w
from auditlib.results.exhibits import Bullets, Note, Paragraph, Table, text_columns
from auditlib.settings.paths import portable, with_paths
from auditlib.stored.results import read_results
from auditlib.workbench.draft import Draft
from auditlib.workbench.files import AUDITS, audit_files, keep, shown, typed_path
from auditlib.workbench.running import Runner, links
from auditlib.workbench.signing import Signing
from auditlib.workbench.widgets import Confirm, Fold, Panel, button, labelled, row, visible

_OF_A_BUNDLE = "previous", "report.supersedes.bundle"


class History(ui.VBox):
    def __init__(self) -> None:
        keys = [(name.capitalize(), name) for name in SORT_KEYS]
        self.sort = labelled(
            ui.Dropdown, "Sort by", width=280, indent=110, options=keys, value="date"
        )
        self.reverse = ui.Checkbox(True, description="Descending", indent=False)
        self.reverse.layout.width = "120px"
        self.bundle = labelled(ui.Dropdown, "Bundle", width=600, indent=110)
        self.earlier = labelled(ui.Dropdown, "Earlier bundle", width=600, indent=110)
        self.trust = labelled(ui.Text, "Trust", width=600, indent=110)
        self.trust.placeholder = "For Verify: the path of a signer's certificate, or its issuer's"
        self.title = labelled(ui.Text, "New title", width=600, indent=110)
        self.table, self.links, self.message = Panel(), ui.HTML(), Panel()
        self.links.layout.margin = "0 0 6px 120px"
        self.confirm, self.runner = Confirm(self.message), Runner(self._ran_again)
        self.repeated: dict[str, str] = {}
        self.listed: list[Listed] = []
        for control in (self.sort, self.reverse):
            control.observe(self.refresh, "value")
        self.bundle.observe(self._chosen, "value")
        verify = button("Verify", self._verify, self.message)
        self.actions = ui.VBox(
            [
                row(self.bundle, verify, button("Delete…", self._ask_to_delete, self.message)),
                self.links,
                self.trust,
                Fold("Sign this bundle", lambda: [Signing(lambda: self.path, self._signed)]),
                row(self.earlier, button("Compare", self._show_changes, self.message)),
                row(self.title, button("Retitle and run again", self._run_again, self.message)),
            ]
        )
        top = row(self.sort, self.reverse, button("Refresh", self._start_afresh, self.message))
        super().__init__([top, self.table, self.actions, self.confirm, self.runner, self.message])
        self.refresh()

    def refresh(self, *_: object) -> None:
        with self.table.guard():
            found = list_bundles(OUTPUTS, self.sort.value, reverse=self.reverse.value)
            rows = [entry.cells for entry in found]
            replaced = w.sentences(*(entry.replaced for entry in found))
            table = Table("Past audits", rows, text_columns(*map(w.capital, SORT_KEYS)), replaced)
            self.table.show([table if found else Paragraph(f"There are no bundles in {OUTPUTS}/.")])
            names, was = [entry.bundle for entry in found], self.listed
            self.listed = []  # nothing is chosen while the boxes are filled
            for box in (self.bundle, self.earlier):
                chosen, box.options = box.value, names
                box.value = chosen if chosen in names else next(iter(names), None)
            visible(self.actions, found)
            self.listed = found
            if found != was:
                self._chosen(None)

    def _start_afresh(self) -> None:
        """What was said of a bundle may no longer hold."""
        self.runner.clear()
        self.refresh()
        self._chosen(None)

    @property
    def path(self) -> Path:
        return OUTPUTS / self.bundle.value

    def _chosen(self, _: object) -> None:
        self.confirm.dismiss()
        self.message.show()
        self.links.value = links(self.path) if self.bundle.value else ""
        for own in (own for own in self.listed if own.bundle == self.bundle.value):
            self.earlier.value = _before(own, self.listed).bundle
            self.message.show([Note(own.replaced, warning=True)] if own.replaced else [])

    def choose(self, bundle: Path) -> None:
        self.refresh()
        if bundle.name in self.bundle.options:
            self.bundle.value = bundle.name

    def _signed(self, who: str) -> None:
        self.refresh()
        self.message.say(f"Signed by {who}. The links now lead to the signed PDFs.")

    def _verify(self) -> None:
        trust = typed_path(self.trust.value)
        if faults := file_faults(self.path):
            self.message.show([Bullets(faults, lead="The bundle is not as it was written")])
        elif trust or (self.path / SIGNED).exists():
            from auditlib.publish.signatures import BrokenError, account_of_signatures  # slow

            try:
                said = account_of_signatures(self.path, trust)
                self.message.show([Bullets(said, "Every file matches")])
            except BrokenError as error:
                self.message.warn(str(error))
        else:
            self.message.say(
                "Every file matches the manifest. Hashes are not a signature: check its digest, "
                f"{sha256(self.path / MANIFEST)}, against one kept elsewhere."
            )

    def _show_changes(self) -> None:
        old, new = OUTPUTS / self.earlier.value, self.path
        if old == new:
            raise InputError("Choose two different bundles.")
        comparison = Comparison(read_results(old), read_results(new))
        gate = Gate(comparison, damage=damage_in([old, new]))
        lead, failures, rule = gate.in_words()
        answer = Note(f"From {old.name} to {new.name}. {rule}", lead, gate.answer != "passed")
        self.message.show([answer, *[Bullets(failures)] * bool(failures), *exhibits(comparison)])

    def _run_again(self) -> None:
        if self.runner.busy:
            return
        if not (title := self.title.value.strip()):
            raise InputError("Type the new title first.")
        draft = _as_run(self.path)
        draft.set("title", title)
        name = f"{slug(title)}.yml"
        audit = draft.audit()  # nothing is written for a run that cannot start
        for own in (audit.data, *audit.data.join) if audit.data else ():
            find_files(own.path, audit.folder)
        self.message.show()
        self.repeated = read_manifest(self.path).inputs
        self.runner.start(keep(name, draft.text(AUDITS / name).encode()))

    def _ran_again(self, bundle: Path) -> None:
        self.refresh()
        inputs = read_manifest(bundle).inputs
        if changed := [n.replace("_", " ") for n in inputs if inputs[n] != self.repeated.get(n)]:
            self.message.warn(f"More than the title has changed since: the {w.listed(changed)}.")

    def _ask_to_delete(self) -> None:
        path = self.path
        if path.is_symlink():
            raise InputError(f"{path.name} is a link to another folder, so it is left alone.")
        ours = [*read_manifest(path).outputs, *litter(path), MANIFEST]
        files = (file.relative_to(path).as_posix() for file in path.rglob("*") if not file.is_dir())
        if others := sorted(name for name in files if name not in ours):
            raise InputError(f"{path.name} also holds {w.listed(others, 5)}. Move that out first.")

        def delete() -> None:
            shutil.rmtree(path)
            self._start_afresh()
            self.message.say(f"Deleted {path.name}.")

        needed = w.listed(_naming(path), 4)
        needed = needed and f"It is named by {needed}, which could not be run again."
        question = w.sentences(f"Delete {path.name}?", needed, "This cannot be undone.")
        self.confirm.ask(question, "Delete for good", delete)


def _before(own: Listed, listed: list[Listed]) -> Listed:
    """The likeliest to compare it with: the latest earlier one that stands, of the same title."""

    def fit(other: Listed) -> tuple[object, ...]:
        earlier = other is not own and other.date <= own.date
        return earlier, other.title == own.title, not other.superseded_by, other.date

    return max(listed, key=fit)


def _naming(bundle: Path) -> Iterator[str]:
    """The audit files and the bundles that follow this one, or correct it."""
    copies = {own: own.parent.name for own in OUTPUTS.rglob("audit.yml")}
    for path, name in (copies | {own: shown(own) for own in audit_files()}).items():
        with suppress(InputError):
            own = Draft.open(path)
            if bundle.name in (Path(str(own.get(key))).name for key in _OF_A_BUNDLE):
                yield name


def _as_run(bundle: Path) -> Draft:
    """The audit file as it was run, with its paths starting from where the original was."""
    if faults := file_faults(bundle):
        raise InputError(f"The bundle is not as it was written: {faults[0]}")
    if (origin := read_manifest(bundle).audit_file) is None:
        raise InputError("The bundle does not say where its data is. Open its audit file instead.")
    if (saved := read_results(bundle)).private_filters or saved.hidden_settings:
        raise InputError("The bundle hides IDs or other values. Open its audit file instead.")
    draft = Draft.open(bundle / "audit.yml")
    draft.path = (bundle / origin).resolve()
    if draft.path.is_file():  # the bundle's copy has only the last part of an absolute path
        original = Draft.open(draft.path)
        typed: dict[str, str] = {}
        with_paths(original.content, lambda path: typed.setdefault(portable(path), path))
        draft.content = with_paths(draft.content, lambda path: typed.get(path, path))
    if draft.framework().id != saved.framework.id:  # its file has changed since
        draft.set("framework", str((bundle / "framework.yml").resolve()))
    return draft
