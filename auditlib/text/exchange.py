"""For a model that only its vendor can call: prompts go out in a file, and replies come back."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from auditlib.disk import read_text
from auditlib.errors import InputError
from auditlib.text import transcript
from auditlib.text.calls import Call, Caller
from auditlib.text.collect import entry
from auditlib.text.sheets import read_sheet, write_new, write_sheet
from auditlib.text.transcript import Record

COLUMNS = ("id", "system", "prompt", "reply", "probability", "version")


def export_prompts(caller: Caller, calls: Sequence[Call], path: Path) -> None:
    """In order of key, which is random, so that the versions of a text are not side by side."""
    system = caller.model.system or ""
    rows = [(call.key, system, call.prompt, "", "", "") for call in sorted(calls)]
    if path.suffix == ".jsonl":
        lines = (json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows)
        write_new(path, "".join(lines))
    else:
        write_sheet(path, COLUMNS, rows)


def import_replies(caller: Caller, path: Path, log: Path) -> int:
    """Log the replies, all or none, and return how many were new. A blank one is left to ask."""
    known, new = transcript.answers(log), {}
    rows = _json_lines(path) if path.suffix == ".jsonl" else read_sheet(path, ("id", "reply"))
    for number, row in enumerate(rows, 1):
        where, key = f"{path.name}, reply {number}", row["id"]
        if key not in caller.calls:
            raise InputError(
                f'{where}: no prompt of this audit has the id "{key[:40]}". If the texts, prompt '
                "or model have changed since the export, export the prompts again."
            )
        if row["reply"]:
            result = _result(row, caller.calls[key], where)
            if "reply" not in known.get(key, {}):
                known[key] = new[key] = result
            elif any(known[key].get(n) != result.get(n) for n in ("reply", "probabilities")):
                raise InputError(f"{where}: this prompt already has a different reply.")
    with transcript.appending(log) as append:
        for key, result in new.items():
            append(entry(caller, caller.calls[key], result))
    return len(new)


def _result(row: dict[str, str], call: Call, where: str) -> Record:
    result: Record = {"reply": row["reply"], "version": row.get("version", "")}
    if row.get("probability") and call.favourable:
        try:
            chance = float(row["probability"].replace(",", "."))
        except ValueError:
            chance = -1
        if not 0 <= chance <= 1:
            raise InputError(f'{where}: give the probability of "{call.favourable}", from 0 to 1.')
        result["probabilities"] = {call.favourable: chance}
    return result


def _json_lines(path: Path) -> list[dict[str, str]]:
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                row: Any = json.loads(line)
                row = {**row, "id": row["id"], "reply": row["reply"]}
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f'{path.name}, line {number}: write a JSON object with "id" and "reply".'
                ) from None
            rows.append({name: "" if v is None else str(v) for name, v in row.items()})
    return rows
