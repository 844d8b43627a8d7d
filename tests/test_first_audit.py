"""The manual's first engagement, done just as it is written."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, command, figure
from signing_support import PASSWORD, certificate

pytestmark = pytest.mark.usefixtures("no_kernel")


def test_the_first_engagement_ends_in_a_signed_report(tmp_path, monkeypatch, capsys):
    page, audit = (ROOT / "docs" / "first-audit.md").read_text("utf-8"), {}
    page = page.partition("## Other engagements")[0]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AUDITLIB_KEY_PASSWORD", PASSWORD)
    said = []
    for language, block in re.findall(r"(?s)```(\w+)\n(.*?)```", page):
        if language == "yaml":
            audit |= yaml.load(block, yaml.BaseLoader)
            Path("first.yml").write_text(yaml.safe_dump(audit, sort_keys=False))
            continue
        for line in block.splitlines():
            program, *words = shlex.split(line, comments=True)
            if program == "cd":
                monkeypatch.chdir(*words)
                certificate(Path(), "firm")
                certificate(Path(), "reviewer")
            if program == "auditlib":
                status, printed = command(capsys, *words)
                assert status == int("# exits 1" in line), printed
                said.append(printed)
    assert "8,072" in said[2] and "7,019" in said[2] and "Open questions: 1." in said[2]
    draft, final = (json.loads(Path(own, "results.json").read_text()) for own in ("draft", "2026"))
    assert (draft["status"], final["status"]) == ("draft", "final")
    assert Path("2026/signed/summary.pdf").is_file() and Path("2027/previous").is_dir()
    assert figure(final, "selection_impact_ratio", sex="Female")["value"] > 0.8
    job = figure(final, "selection_impact_ratio", {"stratum": "Data Engineering"}, sex="Female")
    assert job["value"] == pytest.approx(0.25, abs=0.03)
    established = [f for f in final["findings"] if f["certainty"] == "established"]
    assert not [f for f in established if f["group"].keys() - {"sex"} and not f["within"]]
