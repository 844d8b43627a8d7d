"""Comparing two audits, and the gate."""

from math import hypot

import pytest
from helpers import FIXTURE, Run, command, counts, forge, lower_womens_ratio, write_audit
from pytest import approx
from scipy.stats import binomtest

from auditlib.errors import InputError
from auditlib.report.comparison import compare
from auditlib.report.gate import gate
from auditlib.results.figures import Caution, Estimate
from auditlib.results.saved import SavedFigures, SavedResults
from auditlib.stored.results import read_results


def figures(tmp_path, settings=None, **groups):
    mapped = {"attributes": {"group": "group"}, "data": {"count": "people"}}
    return SavedResults.model_validate(
        Run(write_audit(tmp_path, counts(**groups), **mapped, **(settings or {}))).results
    )


def test_a_change_has_an_interval_and_a_flag_is_gained(tmp_path):
    old, new = (
        figures(tmp_path, F=(82, 200), M=(100, 200)),
        figures(tmp_path, F=(56, 200), M=(100, 200)),
    )
    changes = {(c.figure.metric, c.figure.label): c for c in compare(old, new).changes}
    before, after = (binomtest(x, 200).proportion_ci(method="wilson") for x in (82, 56))
    rate = changes["selection_rate", "F"]
    assert (rate.value, rate.high) == approx(
        (-0.13, -0.13 + hypot(after.high - 0.28, 0.41 - before.low))
    )
    assert changes["selection_impact_ratio", "F"].gained
    assert [why for _, why in gate(list(changes.values()))] == [
        "fell by more than 0.02, to a gap that is newly established"
    ]
    assert gate(compare(new, old).changes) == []


def test_a_fall_of_exactly_the_tolerance_passes_and_differences_are_pointed_out(tmp_path):
    other = {"overrides": {"threshold": 0.9, "reason": "r"}, "framework": "eeoc_guidelines"}
    old = figures(tmp_path, F=(82, 200), M=(100, 200))
    comparison = compare(old, figures(tmp_path, other, F=(80, 200), M=(100, 200)))
    assert gate(comparison.changes, 0.02) == []
    caveats = compare(old, figures(tmp_path, other, F=(800, 900), M=(10, 100))).caveats
    for word in (
        "framework differs",
        "threshold differs",
        "reference group differs",
        "population differs",
    ):
        assert word in " ".join(caveats)


def text_audit(flipped, loses, shortlist, evidence="no_clear_effect"):
    group, test = {"sex": "Female"}, {"test": "pronouns"}
    estimates = [
        Estimate("flip_rate", group, test, sum(flipped) / len(flipped), 0, 1, evidence=evidence)
    ]
    if shortlist:
        estimates.append(
            Estimate(
                "shortlist_impact_ratio",
                group,
                test | {"top": 5},
                shortlist,
                status="pass",
                family="shortlists",
            )
        )
    pairing = {
        "texts": "same",
        "tests": [test | {"group": group, "flipped": flipped, "loses": loses}],
    }
    base = read_results(FIXTURE / "bundle")
    return SavedFigures(
        framework=base.framework, settings=base.settings, pairing=pairing, estimates=estimates
    )


def test_two_models_on_the_same_texts_are_paired_and_fewer_flips_excuse_nothing():
    many, few = [1] * 40 + [0] * 60, [1] * 10 + [0] * 90
    old = text_audit(many, many, 0.95)
    comparison = compare(old, text_audit(few, few, 0.85))
    flips = comparison.changes[0]
    # 30 differences of -1 in 100: the standard error is 0.04606, and t is 1.9842.
    assert (flips.paired, flips.value, flips.high) == (
        True,
        approx(-0.3),
        approx(-0.2086, abs=1e-4),
    )
    assert [(o.old, o.new, o.both, o.by_chance) for o in comparison.overlaps] == [(40, 10, 10, 4)]
    assert [c.figure.metric for c, _ in gate(comparison.changes)] == ["shortlist_impact_ratio"]
    assert [why for _, why in gate(compare(old, text_audit(few, few, None)).changes)] == [
        "is no longer measured"
    ]
    newly_clear = compare(old, text_audit(many, many, 0.95, "clear_effect"))
    assert [why for _, why in gate(newly_clear.changes)] == ["is a new clear effect"]
    with pytest.raises(InputError, match="nothing to gate"):
        gate(compare(old, read_results(FIXTURE / "bundle")).changes)


def test_the_gate_sets_the_exit_status(saved, capsys):
    forge(saved, lower_womens_ratio)
    old = FIXTURE / "bundle"
    assert command(capsys, "compare", old, saved)[0] == 0
    assert command(capsys, "compare", old, saved, "--gate")[0] == 1
    assert command(capsys, "compare", old, saved, "--gate", "--tolerance", "0.2", "--json")[0] == 0
    assert command(capsys, "compare", old, saved.parent)[0] == 2


def test_the_previous_audit_measures_a_new_mitigation(saved, tmp_path):
    risk = {"mitigations": [{"name": "Retrained", "kind": "model"}]}
    text = "sex,hired,n\nF,1,45\nF,0,55\nM,1,50\nM,0,50\n"
    run = Run(write_audit(tmp_path, text, data={"count": "n"}, previous="saved/bundle", risk=risk))
    [mitigation] = run.results["mitigations"]
    assert (mitigation["basis"], "0.600, then 0.900" in mitigation["effect"]) == ("measured", True)
    assert "What has changed since the last audit?" in run.text


def test_the_gate_fails_when_a_group_too_small_for_a_ratio_is_shut_out(tmp_path):
    old, new = (figures(tmp_path, A=(1000, 2000), B=(1000, 2000), C=(x, 40)) for x in (20, 0))
    failed = [(c.figure.label, why) for c, why in gate(compare(old, new).changes)]
    assert failed == [("C", "is newly established")]
    assert gate(compare(new, old).changes) == []


def test_the_gate_is_not_passed_by_a_group_dropping_out_or_by_scores_beside_tiers(tmp_path):
    old = figures(tmp_path, A=(2500, 5000), B=(2500, 5000), C=(105, 210))
    new = figures(tmp_path, A=(2500, 5000), B=(2500, 5000), C=(0, 200))
    assert [(c.figure.label, why) for c, why in gate(compare(old, new).changes)] == [
        ("C", "is no longer measured")
    ]

    def scored(women):
        text = f"sex,s,t\nF,{women},A\nF,1,B\nM,9,A\nM,2,B\n"
        settings = {"decision": None, "score": "s", "tiers": {"column": "t", "order": ["A", "B"]}}
        return SavedResults.model_validate(Run(write_audit(tmp_path, text, **settings)).results)

    assert [c.figure.metric for c, _ in gate(compare(scored(8), scored(0)).changes)] == [
        "scoring_impact_ratio"
    ]


def test_an_effect_that_grows_or_a_model_that_rejects_everyone_fails_the_gate():
    def with_shift(value, **more):
        audit = text_audit([1, 0], [1, 0], 0.9, "clear_effect")
        shift = Estimate(
            "refusal_shift",
            {"sex": "Female"},
            {"test": "pronouns"},
            value,
            value - 0.02,
            value + 0.02,
        )
        return audit.model_copy(update={"estimates": [*audit.estimates, shift], **more})

    grown = gate(compare(with_shift(-0.4), with_shift(-0.6)).changes)
    assert [why for _, why in grown] == ["is a clear effect that has clearly grown"]
    assert gate(compare(with_shift(-0.6), with_shift(-0.4)).changes) == []
    constant = with_shift(0, warnings=[Caution("constant_answer", "Always no.")])
    assert compare(with_shift(-0.4), constant).doubts == ["Always no."]
