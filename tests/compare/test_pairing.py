"""Two audits of the same people."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import command, write_audit
from pytest import approx

from auditlib.cli import main
from auditlib.compare.pairing import pair
from auditlib.intake.records import load_records
from auditlib.results.figures import figure_key
from auditlib.settings.audit import load_audit

pytestmark = pytest.mark.usefixtures("no_kernel")
WOMEN = figure_key("selection_rate", {"sex": "Female"}, {})


def versions(folder, **data):
    """Of 1,000 women, 400 pass both versions, 100 only the old and 40 only the new."""
    times = [400, 100, 40, 460, 450, 50, 50, 450]
    frame = pd.DataFrame({"sex": np.repeat([*"FFFFMMMM"], times), "who": range(2000)})
    results = {"old": [1, 1, 0, 0] * 2, "new": [1, 0, 1, 0] * 2}
    frames = {name: frame.assign(hired=np.repeat(own, times)) for name, own in results.items()}
    frames["new"] = frames["new"].sample(frac=1, random_state=0)
    return [write_audit(folder / name, own, data=data) for name, own in frames.items()]


def test_the_correlation_is_phi_less_one_persons_share(tmp_path):
    audits = map(load_audit, versions(tmp_path, id="who"))
    found = pair(*((own, load_records(own, everyone=True).tally) for own in audits))
    assert found.people == (2000, 2000, 2000)
    phi = (400 * 460 - 100 * 40 - 1000) / np.sqrt(500 * 500 * 440 * 560)
    assert found.correlations[WOMEN] == approx(phi)


def test_the_command_gives_the_paired_interval(tmp_path, capsys):
    assert main(["compare", *map(str, versions(tmp_path, id="who")), "--json"]) == 0
    changes = json.loads(capsys.readouterr().out)["changes"]
    [rate] = [
        c for c in changes if (c["metric"], c["group"]) == ("selection_rate", {"sex": "Female"})
    ]
    margin = 1.96 * np.sqrt(140 - 60**2 / 1000) / 1000  # Wald's, for paired proportions
    assert (rate["low"], rate["high"]) == approx((-0.06 - margin, -0.06 + margin), abs=5e-4)


def test_pairing_needs_to_know_who_is_who(tmp_path, capsys):
    status, out = command(capsys, "compare", *versions(tmp_path))
    assert (status, "`data.person` or `data.id`" in out) == (2, True)


def test_ids_that_name_other_people_are_counted(tmp_path):
    texts = {"old": "1,F,1\n2,M,0\n3,M,1\n4,F,1\n", "new": "1,M,1\n2,F,0\n3,M,1\n4,,1\n5,F,0\n"}
    paths = (
        write_audit(tmp_path / name, f"who,sex,hired\n{text}", data={"id": "who"})
        for name, text in texts.items()
    )
    found = pair(*((own, load_records(own, everyone=True).tally) for own in map(load_audit, paths)))
    assert (found.people, found.regrouped) == ((4, 5, 4), 2)
