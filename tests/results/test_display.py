"""Every result shows itself: as a table, a frame, a chart and a few lines of text."""

import io

import pandas as pd
import pytest
from helpers import FIXTURE, Run, forge, table, write_audit
from matplotlib.figure import Figure

import auditlib
from auditlib.resources import DEFAULT_AUDIT, EXAMPLES


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """The master's results for an audit that has every section."""
    frame = pd.read_csv(DEFAULT_AUDIT.with_name("applicants.csv"))
    frame["tier"], frame["job"] = pd.qcut(frame.model_score, 3, list("CBA")), frame.index % 3
    frame["pay"], frame["experience"] = 50 + frame.index % 17, frame.index % 13
    settings = {
        "data": {"date": "applied_on"},
        "decision": "advanced",
        "score": "model_score",
        "truth": "qualified",
        "tiers": {"column": "tier", "order": ["A", "B", "C"]},
        "stages": ["advanced", "qualified"],
        "shortlists": [100],
        **{"amount": "pay", "controls": "experience", "search": "job", "inputs": "experience"},
        "by": "job",
        "population": {"shares": {"sex": {"F": 0.5}}},
    }
    runs = (
        Run(write_audit(tmp_path_factory.mktemp("all"), frame, **settings)),
        Run(EXAMPLES / "language_model" / "audit.yml"),
    )
    results = runs[1].names["results"] | runs[0].names["results"]
    return {key: own for key, own in results.items() if own.estimates or key == "findings"}


def test_every_measure_has_a_frame_a_plot_a_rich_display_and_short_text(measured):
    assert len(measured) == 26
    for key, result in measured.items():
        assert len(result.to_frame()) > 0, key
        assert "<table" in result._repr_html_(), key
        assert 50 < len(repr(result)) < 3_000 and "Estimate(" not in repr(result), key
        figure = result.plot()
        assert isinstance(figure, Figure) and figure.axes[0].has_data(), key


def test_a_table_as_text_as_html_and_as_a_picture():
    found = table(**{"<b>$F$": (120, 400), "M": (250, 500)})
    assert "<b>$F$ 400 120 30.0% 0.60 0.50 to 0.71 Yes" in " ".join(repr(found).split())
    assert "&lt;b&gt;" in found._repr_html_() and "<b>" not in found._repr_html_()
    assert "Not yet judged" in found._repr_html_()
    figure, saved = found.plot(), io.BytesIO()
    figure.savefig(saved)
    assert figure._repr_png_()[:4] == saved.getvalue()[:4] == b"\x89PNG"
    assert [0.6] in [list(line.get_xdata()) for line in figure.axes[0].lines]


def test_a_result_with_no_figure_says_that_it_cannot_be_plotted():
    with pytest.raises(auditlib.InputError, match="nothing to plot"):
        auditlib.unknown_bounds(table(F=(1, 2), M=(1, 2))).plot()


def test_a_bundle_is_read_as_frames(example_bundle):
    bundle = auditlib.read_bundle(example_bundle)
    found = bundle.findings.query("certainty == 'established'")
    keys = ["metric", "attributes", "group", "period"]
    assert len(found.merge(bundle.estimates, on=keys)) == len(found) > 10
    assert found.p_value.max() < 0.05
    assert list(auditlib.read_bundle(FIXTURE / "bundle").findings.certainty) == ["established"]


def test_edited_results_are_not_read(saved):
    forge(saved, lambda results: None)
    (saved / "results.json").write_text((saved / "results.json").read_text().replace("0.6", "0.9"))
    with pytest.raises(auditlib.InputError, match="cannot be trusted"):
        auditlib.read_bundle(saved)
