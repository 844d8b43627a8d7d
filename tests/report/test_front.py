"""The pages that a client reads: what leads, what is left off, and names as they were typed."""

import json
import re

import pytest
from helpers import Run, front, records, write_audit
from statsmodels.stats.proportion import confint_proportions_2indep

import auditlib
from auditlib.publish.exporters import HTMLReport
from auditlib.resources import DEFAULT_AUDIT, EXAMPLES
from auditlib.results.charts import interval_chart

COUNTED = {"data": {"count": "n"}}
BOTH = {"attributes": {"sex": "sex", "race_ethnicity": "race"}, "framework": "nyc_ll144"}
CELLS = {
    ("M", "White"): (500, 1000),
    ("F", "White"): (450, 1000),
    ("M", "Black"): (200, 500),
    ("F", "Black"): (100, 500),
    ("F", "Asian"): (9, 10),
}


def blocks(run, kind):
    return [block for block in run.document.report() if block["kind"] == kind]


def headline(run):
    return " ".join(f"{block['lead']} {block['text']}" for block in blocks(run, "headline"))


@pytest.fixture(scope="module")
def crossed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crossed")
    return Run(write_audit(folder, records(CELLS, "sex", "race"), **BOTH, **COUNTED))


def test_the_first_sentences_say_who_by_how_much_and_how_sure(crossed):
    assert headline(crossed).startswith(
        "Black or African American applicants were selected less often than White applicants: "
        "30.0% against 47.5%."
    )
    kinds = [block["kind"] for block in json.loads(front(crossed))]
    assert kinds.index("headline") < kinds.index("table") < kinds.index("grid")


def test_the_picture_is_race_by_sex_with_its_margins(crossed):
    [grid] = blocks(crossed, "grid")
    [panel] = grid["panels"]
    cells = ([c["text"] or c["word"] for c in row] for row in panel["cells"])
    found = dict(zip(grid["rows"], cells, strict=True))
    assert panel["columns"] == ["Male", "Female", "All"]
    assert found["White"] == ["1.00", "0.90", "1.00"]
    assert found["Black or African American"] == ["0.80*", "0.40*", "0.63*"]
    assert found["Asian"] == ["nobody", "too few", "too few"]
    assert found["All"] == ["1.00", "0.79*", ""]  # 559/1510 against 700/1500


def test_results_come_before_method_law_and_data(crossed):
    titles = [block["text"].partition(". ")[2] for block in blocks(crossed, "heading")]
    later = ["Under which framework?", "What data was used?", "How are groups compared?"]
    assert titles[1] == "Are groups selected at similar rates?"
    assert [title for title in titles if title in later] == later


def test_a_flag_that_could_be_chance_is_not_announced_as_a_gap(tmp_path):
    frame = records({("F",): (3, 10), ("M",): (5, 10)}, "sex")
    run = Run(write_audit(tmp_path, frame, **COUNTED))
    assert run.concluded == [] and headline(run).startswith("No gap between groups is shown")
    assert "Under 0.80 in some table, but not shown to be more than chance: Female." in front(run)


def test_a_gap_that_the_framework_does_not_protect_is_not_denied(tmp_path):
    frame = records({(25,): (200, 1000), (55,): (500, 1000)}, "age")
    run = Run(write_audit(tmp_path, frame, framework="adea", attributes={"age": "age"}, **COUNTED))
    assert "No gap against a protected group" in headline(run)
    assert "not protected by the framework: age “Under 40”" in front(run)


def test_a_gap_in_one_job_leads_and_not_its_smallest_cell_or_the_pooled_trace(tmp_path):
    cells = {(job, sex, "White"): (2000, 4000) for job in "ab" for sex in "FM"}
    cells |= {("c", "M", "White"): (400, 800), ("c", "F", "White"): (160, 800)}
    cells |= {("c", "M", "Asian"): (30, 60), ("c", "F", "Asian"): (1, 60)}
    run = Run(
        write_audit(tmp_path, records(cells, "job", "sex", "race"), by="job", **BOTH, **COUNTED)
    )
    assert headline(run).startswith(
        "Within “c”, Female applicants were selected less often than Male"
    )


def test_the_second_sentence_is_another_groups_harm(tmp_path):
    rows = [
        "M,White,1,1,500",
        "M,White,0,1,500",
        "F,White,1,0,300",
        "F,White,0,0,450",
        "F,White,1,1,250",
    ]
    rows += [
        "M,Black,1,1,60",
        "M,Black,0,1,240",
        "F,Black,1,1,30",
        "F,Black,1,0,30",
        "F,Black,0,0,240",
    ]
    tools = [{"name": "A", "decision": "a"}, {"name": "B", "decision": "b"}]
    text = "\n".join(["sex,race,a,b,n", *rows])
    said = headline(Run(write_audit(tmp_path, text, tools=tools, decision=None, **BOTH, **COUNTED)))
    assert (
        "In B, Female applicants" in said and "In A, Black or African American applicants" in said
    )


def test_the_rate_of_those_of_unknown_group_is_up_front(tmp_path):
    frame = records({("F",): (500, 1000), ("M",): (500, 1000), ("",): (30, 500)}, "sex")
    text = front(Run(write_audit(tmp_path, frame, report={"omit": "unknowns"}, **COUNTED)))
    assert "Of them, 6.0% were selected, against 50.0% of the rest." in text


def test_a_small_group_that_is_ahead_is_said_to_be(tmp_path):
    frame = records({("A",): (1500, 5000), ("B",): (1500, 5000), ("C",): (47, 50)}, "g")
    run = Run(write_audit(tmp_path, frame, attributes={"g": "g"}, **COUNTED))
    assert "more often than people whose g is “A”: 47 of 50 (94.0%) against 30.0%" in headline(run)
    assert "few, but ahead" in front(run)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/audit.yml")), ids=lambda p: p.parent.name)
def test_a_client_reads_no_setting_no_hint_and_no_pass(path):
    text = Run(path).text
    body = text[: text.index("Appendix A. ")]
    assert not re.findall(
        r"`|results\.json|audit file|auditlib (?!project)|\b(?:auditor|data|system)\.[a-z]", body
    )
    assert not re.findall(r'"Pass"|to settle it', text)


def test_a_drafts_cover_says_what_it_lacks_in_plain_words(tmp_path):
    text = "sex,hired\n" + "F,Hired\nM,Rejected\nM,Withdrew\nF,Rejected\n" * 30
    decision = {"column": "hired", "positive": "Hired"}
    run = Run(write_audit(tmp_path, text, decision=decision, framework="eeoc_guidelines"))
    assert "Open question." in front(run) and "does not yet state the tool's name" in front(run)
    assert "`" not in run.text and "`auditlib check`" in run.results["questions"][0]["message"]


def test_national_origin_is_not_called_untested_beside_a_hispanic_group(tmp_path):
    text = "race,hired\n" + "Hispanic,yes\nWhite,no\nWhite,yes\nHispanic,no\n" * 30
    settings = {"attributes": {"race_ethnicity": "race"}, "framework": "eeoc_guidelines"}
    run = Run(write_audit(tmp_path, text, decision="hired", **settings))
    assert run.text.count("Not tested, except that Hispanic") == 1


def test_the_reference_has_no_interval_and_only_required_rows_are_empty(crossed, tmp_path):
    def rows(run, caption):
        table = next(block for block in blocks(run, "table") if block["caption"] == caption)
        return {row[0]: row[1:] for row in table["rows"]}

    required = rows(crossed, "Selection rate by sex and race/ethnicity")
    assert required["Male / White"] == ["1,000", "500", "50.0%", "1.00", "Reference", "No", ""]
    assert len(required) == 14
    own = {"attributes": {"sex": "sex", "race": "race"}, "intersections": [["sex", "race"]]}
    free = Run(write_audit(tmp_path, records(CELLS, "sex", "race"), **own, **COUNTED))
    assert len(rows(free, "Selection rate by sex and race")) == 5


def test_the_public_summary_states_its_scope_and_its_reference(tmp_path):
    cells = {(*key, "NY", job): n for key, n in CELLS.items() for job in ("Clerk", "Driver")}
    frame = records(cells | {("M", "White", "NJ", "Clerk"): (1, 2)}, "sex", "race", "state", "job")
    data = {"count": "n", "where": {"state": {"include": "NY"}}}

    def public(**report):
        run = Run(write_audit(tmp_path, frame, data=data, by="job", report=report, **BOTH))
        return json.dumps(run.document.public(), ensure_ascii=False)

    text = public(marking="Privileged")
    assert "Only records where state is NY. The tables combine every job: 2 in all." in text
    assert "Those recorded as “1” under “hired” count as selected." in text
    assert "under 2% of its table has no ratio and is never the reference" in text
    assert "Privileged" not in text and "Driver" not in text
    assert '"Driver: Selection rate"' in public(public_jobs=True)


def test_names_print_as_typed(tmp_path):
    text = "g,a,b,n\nمريم,1,1,200\nمريم,0,0,800\nx,1,1,600\nx,0,0,400\n"
    stages = [{"column": "a", "name": "Māori panel"}, {"column": "b", "name": "iOS test"}]
    settings = {"attributes": {"Māori_descent": "g"}, "stages": stages, "decision": None}
    run = Run(write_audit(tmp_path, text, **settings, **COUNTED), render=True)
    assert "Māori panel by Māori descent" in run.text
    assert "māori" not in run.text and "IOS" not in run.text
    page, _ = HTMLReport().from_notebook_node(run.document.notebook)
    assert "“<bdi>مريم</bdi>”" in page


def test_long_names_stay_whole_in_a_chart():
    names = [f"Senior regional customer support specialist, second shift, site {n}" for n in "AB"]
    figure = auditlib.Estimate("selection_rate", {"g": "x"}, value=0.5)
    assert auditlib.impact_ratios  # declares the metric
    chart = interval_chart([(name, figure) for name in names], caption="", alt="", axis="")
    assert [row[0] for row in chart.block()["rows"]] == names
    assert [" ".join(text.get_text().split()) for text in chart.figure().axes[0].texts] == names


@pytest.mark.parametrize("has_font", [True, False])
def test_a_notebooks_chart_never_draws_empty_boxes(monkeypatch, has_font):
    from auditlib.results.fonts import bundled_fonts

    letter = "\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}"
    fonts = [str(bundled_fonts()[0].with_name("STIXGeneral.ttf"))] if has_font else []
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: fonts)
    frame = records({(letter,): (1, 2), ("b",): (1, 2)}, "g")
    with pytest.warns(UserWarning, match="low_row_count"):
        tally = auditlib.tally_frame(frame, "g", decision="hired", count="n")
    table = auditlib.impact_ratios(auditlib.selected(tally), "g")
    assert ("data:image/png" in table._repr_html_()) == has_font
    assert ("STIXGeneral" in table.plot().axes[0].texts[1].get_fontfamily()) == has_font


def test_the_default_example_has_an_opinion_a_logo_and_a_section():
    own = auditlib.open_audit(DEFAULT_AUDIT).authored
    assert own.logo and own.passages["opinion"] and own.sections


def test_a_score_that_fails_another_group_is_in_the_first_sentences(tmp_path):
    """Women pass less often. Black people pass as often, but their scores are no guide."""
    rows = [
        f"{sex},{race},{score},{int(score > (5 if sex == 'F' else 3))},{int(good)},10"
        for sex in "FM"
        for race in ("White", "Black")
        for score in range(10)
        for good in [score > k for k in range(9)][: 9 if race == "White" else 0]
        or [True, False] * 4
    ]
    text = "\n".join(["sex,race,score,hired,good,n", *rows])
    run = Run(write_audit(tmp_path, text, score="score", truth="good", **BOTH, **COUNTED))
    first, second, *_ = headline(run).split(". ")
    assert first.startswith("Female applicants were selected less often")
    assert "Black or African American" in second


def test_the_public_summary_counts_the_people_of_unknown_group(tmp_path):
    rows = [f"{i},{'FM'[i % 2]},White,{i % 3 > 0}" for i in range(60)]
    rows += [f"{who},,White,True" for who in (100, 100, 100, 101, 102, 102)] + ["0,F,White,True"]
    text = "\n".join(["who,sex,race,hired", *rows])
    run = Run(write_audit(tmp_path, text, data={"person": "who"}, **BOTH))
    assert "6 of the applications, from 3 people" in json.dumps(run.document.public())


@pytest.mark.parametrize(("unknown", "warned"), [(19, False), (20, True)])
def test_an_employer_that_gives_few_groups_is_pointed_out(tmp_path, unknown, warned):
    rows = [f"Large,{'FM'[i % 2]},{i % 3 > 0}" for i in range(400)]
    rows += [f"Quiet,{'' if i < unknown else 'FM'[i % 2]},{i % 3 > 0}" for i in range(40)]
    text = "\n".join(["firm,sex,hired", *rows])
    run = Run(write_audit(tmp_path, text, data={"employer": "firm"}))
    assert ("half or more of the records from 1 source" in front(run)) is warned


def test_a_layoff_with_no_finding_says_how_large_a_gap_in_layoffs_is_still_possible(tmp_path):
    frame = records({("F",): (101, 689), ("M",): (58, 503)}, "sex")
    decision = {"column": "hired", "favourable": False}
    run = Run(write_audit(tmp_path, frame, data={"count": "n"}, decision=decision))
    times = run.figure("adverse_rate_ratio", sex="Female")
    bounds = confint_proportions_2indep(101, 689, 58, 503, "score", "ratio")
    assert (times["low"], times["high"]) == pytest.approx(bounds, rel=1e-4)  # 0.94 to 1.72
    assert "could still be 1.7 times as common for Female" in front(run)
