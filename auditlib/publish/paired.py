"""Two audit files, run for a comparison that pairs their people. No bundle is written."""

from pathlib import Path

from auditlib.compare.pairing import Pairing, pair
from auditlib.errors import InputError
from auditlib.intake.records import load_records
from auditlib.publish.bundle import executed
from auditlib.results.saved import SavedResults
from auditlib.settings.audit import Audit, load_audit
from auditlib.tally import Tally


def run_paired(old: Path, new: Path) -> tuple[SavedResults, SavedResults, Pairing]:
    def opened(path: Path) -> tuple[Audit, Tally]:
        audit = load_audit(path)
        if not (records := load_records(audit, everyone=True)):
            raise InputError(f"{path.name} has no records to pair. Run it, and compare bundles.")
        return audit, records.tally

    def results(path: Path) -> SavedResults:
        document = executed(load_audit(path), path, lambda step: None)
        return SavedResults.model_validate(document.results)

    people = pair(opened(old), opened(new))
    return results(old), results(new), people
