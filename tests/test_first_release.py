"""What the first release made public still works: calls, commands, keys, names and files."""

import json
from dataclasses import replace

import jsonschema
import nbformat
import pandas as pd
import pytest
from helpers import FIXTURE, ROOT, Run, command, figure, forge
from pytest import approx

import auditlib
from auditlib.cli import parser
from auditlib.publish.exporters import HTMLReport
from auditlib.resources import EXAMPLES
from auditlib.schemas import schema
from auditlib.settings.audit_file import AuditFile
from auditlib.settings.framework import FrameworkFile
from auditlib.settings.loading import _keys
from auditlib.stored.corrections import Replay, why_changed
from auditlib.stored.names import metric_of
from auditlib.stored.results import read_results

pytestmark = pytest.mark.usefixtures("no_kernel")
RELEASED = json.loads((ROOT / "tests" / "fixtures" / "public-1.json").read_text())
"""The names of commit 5c031ba, as that commit's own code and examples list them."""


def test_its_python_calls():
    frame = pd.DataFrame(
        {"sex": list("FFMM"), "d": [1, 0, 1, 0], "t": [1, 1, 1, 0], "s": [3, 1, 4, 2]}
    ).assign(n=[300, 700, 500, 500])
    tally = auditlib.tally_frame(frame, ["sex"], decision="d", score="s", truth="t", count="n")
    table = auditlib.impact_ratios(auditlib.selected(tally), "sex", threshold=0.8, min_share=0.02)
    found = table.to_frame()
    assert list(found) == ["count", "total", "rate", "ratio", "low", "high", "status", "evidence"]
    assert (found.index.name, found.ratio.to_dict()) == ("sex", {"Male": 1, "Female": 0.6})
    assert all(isinstance(e, auditlib.Estimate) for e in [*table.rates, *table.ratios])
    assert (table.reference.group, table.ratios[1].reference) == ({"sex": "Male"},) * 2
    for outcome, women in (
        (auditlib.above_median(tally, higher_is_better=False), 700),
        (auditlib.shortlisted(tally, "40%", higher_is_better=True), 300),
    ):
        assert auditlib.impact_ratios(outcome, ["sex"]).rates[1].count == women
    errors = auditlib.error_rates(tally, "sex", min_share=0.02, favourable=True)
    assert [rate.value for rate in errors.rates["true_positive_rate"]] == [1, 0.3]
    assert {name: gap.value for name, gap in errors.gaps.items()} == {
        "equal_opportunity_difference": approx(0.7),
        "equalized_odds_difference": None,
        "predictive_parity_difference": 0,
    }
    assert set(RELEASED["python"]) <= set(auditlib.__all__)
    assert issubclass(auditlib.InputError, ValueError)


def test_its_copy_of_the_workbook_still_imports():
    from auditlib.workbench.workbook import workbook

    assert callable(workbook)


@pytest.mark.parametrize(("name", "options"), RELEASED["commands"].items())
def test_its_commands_and_options(name, options, capsys):
    with pytest.raises(SystemExit):
        parser(name).parse_args([name, "--help"])
    assert set(options) <= set(capsys.readouterr().out.replace(",", " ").split())


def test_its_keys_and_metric_names():
    for name, model in (("audit", AuditFile), ("framework", FrameworkFile)):
        assert set(RELEASED[name]) <= {".".join(key) for key in _keys(model)}
    for name in auditlib.__all__:
        getattr(auditlib, name)
    assert all(metric_of(auditlib.Estimate(name, {})) for name in RELEASED["metrics"])


@pytest.mark.parametrize("example", RELEASED["examples"])
def test_each_example_keeps_its_keys_figures_and_flags(example):
    then, now = RELEASED["examples"][example], Run(EXAMPLES / example / "audit.yml").results
    jsonschema.validate(now, schema("results-1"))
    assert set(then["keys"]) <= set(now) and now["flags"] == then["flags"]
    warned = {warning["code"] for warning in now["warnings"]} - {"few_names", "first_edits"}
    assert warned == set(then["warnings"])
    added = "sex" if example == "compas" else None
    have = pd.Series(
        [e["metric"] for e in now["estimates"] if added not in e["group"]]
    ).value_counts()
    if example == "hiring":  # one group's scores are withheld: they would show someone's
        have["score_histogram"] += 20
    if example == "language_model":  # the texts' own groups are no longer guessed from pronouns
        have[["shortlist_rate", "shortlist_impact_ratio"]] += 4
    assert {metric: have.get(metric) for metric in then["metrics"]} == then["metrics"]


def test_its_executed_notebook_still_exports():
    notebook = nbformat.read(FIXTURE / "bundle" / "report.ipynb", 4)
    page, _ = HTMLReport().from_notebook_node(notebook)
    assert "Are groups selected at similar rates?" in page and "0.60" in page


def test_its_bundles_are_gated_against_each_other(saved, capsys):
    def lower(results):
        figure(results, "selection_impact_ratio", sex="Female")["value"] = 0.5

    forge(saved, lower)
    assert {e.family for e in read_results(saved).estimates} == {None, "tables"}
    status, out = command(capsys, "compare", FIXTURE / "bundle", saved, "--gate")
    assert (status, "fell by more than 0.02" in out) == (1, True)


def test_a_text_verdict_that_is_only_stricter_now_is_no_edit():
    def effect(evidence, p):
        where = {"sex": "F"}, {"test": "pronouns"}
        flips = auditlib.Estimate("flip_rate", *where, 0.1, evidence=evidence)
        return [flips, auditlib.Estimate("confidence_shift", *where, 0.1, p_value=p)]

    def excused(then, now):
        return bool(why_changed(Replay(read_results(FIXTURE / "bundle"), now), then[0]))

    assert excused(effect("clear_effect", 0.045), effect("no_clear_effect", 0.045))
    assert not excused(effect("clear_effect", 0.045), effect("no_clear_effect", 0.2))
    assert not excused(effect("no_clear_effect", 0.01), effect("clear_effect", 0.01))


def test_a_signed_vendors_bundle_of_the_second_edition_verifies_and_reruns(capsys):
    folder = FIXTURE.with_name("format-1-edition-2")
    status, out = command(
        capsys, "verify", folder / "bundle", "--trust", folder / "firm.pem", "--rerun"
    )
    assert (status, "Signed by" in out, "figures match" in out) == (0, True, True)


@pytest.mark.parametrize(
    ("persons", "field", "excused"), [(9, "low", True), (9, "value", False), (None, "low", False)]
)
def test_only_the_corrected_intervals_of_an_old_bundle_are_excused(persons, field, excused):
    saved = read_results(FIXTURE.with_name("format-1-edition-2") / "bundle")
    saved.rows.persons = persons or saved.rows.analysed
    then = next(e for e in saved.estimates if e.metric == "selection_ratio_within_employers")
    now = [replace(e, **{field: 0.123}) if e is then else e for e in saved.estimates]
    assert bool(why_changed(Replay(saved, now), then)) == excused
