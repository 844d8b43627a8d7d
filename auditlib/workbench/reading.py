"""The data, read again only when the file or the meaning of its columns changes."""

from auditlib.intake.files import find_files
from auditlib.intake.records import Records, load_records
from auditlib.settings.audit import Audit
from auditlib.settings.audit_file import Columns


class Reader:
    def __init__(self) -> None:
        self._key: object = None
        self._records: Records | None = None

    def records(self, audit: Audit) -> Records | None:
        if audit.data is None:
            return None
        found = (find_files(own.path, audit.folder) for own in (audit.data, *audit.data.join))
        files = [(path.resolve(), path.stat()) for own in found for path in own]
        said = {"data": {"path", "source", "kind", "explanation"}, "method": {"headline"}}
        key = (
            [(path, stat.st_mtime_ns, stat.st_size) for path, stat in files],
            audit.model_dump(include=set(Columns.model_fields), exclude=said),
            audit.framework.attributes,
            audit.groupings,
            audit.employer,
        )
        if key != self._key:
            self._records, self._key = load_records(audit), key
        return self._records
