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
        if (key := _key(audit)) != self._key:
            self._records, self._key = load_records(audit), key
        return self._records

    def has_read(self, audit: Audit) -> bool:
        return _key(audit) == self._key


def _key(audit: Audit) -> object:
    sources = (audit.data, *audit.data.join) if audit.data else ()
    paths = (path for own in sources for path in find_files(own.path, audit.folder))
    said = {"data": {"path", "source", "explanation"}}
    return (
        [(path.resolve(), path.stat().st_mtime_ns, path.stat().st_size) for path in paths],
        audit.model_dump(include=set(Columns.model_fields), exclude=said, exclude_unset=True),
        audit.framework.attributes,
        (
            audit.date,
            audit.system.distribution_date,
            audit.report.publish,
            audit.report.public_jobs,
        ),
        audit.groupings,
        audit.terms,
        audit.threshold,
        audit.min_share,
    )
