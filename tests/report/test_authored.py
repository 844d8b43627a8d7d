"""The auditor's own words and marks: where they go, and what is refused."""

import io
import json

import nbformat
import pytest
from bs4 import BeautifulSoup
from helpers import Run, command, front, html_text, pdf_pages, records, write_audit
from PIL import Image
from pypdf import PdfReader

from auditlib import InputError
from auditlib.publish.bundle import exports
from auditlib.results.markdown import blocks_of

CELLS = {("F", "2026-01-10"): (100, 500), ("M", "2026-01-10"): (250, 500)}
CELLS |= {("F", "2026-09-10"): (250, 500), ("M", "2026-09-10"): (250, 500)}
DATA = {"count": "n", "date": "day"}
OPINION = """# Basis

We find **nothing *else* amiss**: $5 #let <script>x</script>, see [the rule](https://example.org/r).

3. Third
   - nested `code`

| Step | Hours |
|---|--:|
| [Review](https://example.org/s) | 12 |

> Quoted. [Run](javascript:alert(1)) [File](notes.docx)
"""


def audit(folder, **report):
    return write_audit(folder, records(CELLS, "sex", "day"), data=DATA, report=report)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "opinion.md").write_bytes(OPINION.replace("\n", "\r\n").encode("utf-16"))
    Image.new("RGB", (90, 30), "teal").save(folder / "firm.jpg")
    words = {"procedures": "We sampled.", "recommendations": "- Retest", "response": "We disagree."}
    marks = {
        "logo": "firm.jpg",
        "marking": "Privileged",
        "signatory": {"name": "A Firm", "title": "Partner"},
    }
    path = audit(folder, opinion="opinion.md", notes={"selection": "A remark."}, **words, **marks)
    return exports(Run(path, render=True).document)


def test_the_words_reach_every_format_marked_as_whose_they_are(files):
    pdf = " ".join(pdf_pages(io.BytesIO(files["report.pdf"])))
    for text in (pdf, html_text(files["report.html"])):
        for words in (
            "The auditor's opinion The auditor's words Basis We find nothing else amiss",
            "$5 #let <script>x</script>",
            "Step Hours Review 12",
            "[Run](javascript:alert(1)) File (notes.docx)",
            "The auditor's words We sampled.",
            "Retest",
            "The client's words, as given to the auditor We disagree.",
            "Draft: not for signature A Firm Partner",
        ):
            assert words in text
        section = text[
            text.rindex("1. Are groups selected") : text.rindex(
                "Which gaps are more than chance? Every"
            )
        ]
        assert "The auditor's note A remark." in section
    assert b"We disagree." in files["report.ipynb"]


@pytest.mark.parametrize(
    "text",
    [
        "It cost 12*450*3 dollars, by sex*age and sex*race.",
        r"Then $a*b*c$ and $\{1\}$ cost $5 and $6.",
        "[Exhibit A]: withheld",
        "It was validated.[^1]\n[^1]: Unverified.",
        "The ratio was\n> 0.80 in all jobs",
        r"See \\server\share\_audit\*.csv there.",
        "+ 3% for women\n- 5% for men",
        "# of applicants reviewed: 60",
        "The gap was only\n- 2.5 points, in ticket\n# 4417 and since.",
        "(*before tax; **after tax). The flags at 0.60* and 0.62* matter.",
        "a) First\nb) Second\n• Third",
    ],
)
def test_what_only_looks_like_markdown_prints_as_typed(text):
    [block] = blocks_of(text)
    assert "".join("\n" if "br" in styles else words for words, styles, _ in block["runs"]) == text


def test_a_lists_own_numbers_are_kept():
    assert [blocks_of(text)[0]["numbers"] for text in ("1. a\n3. b\n7. c", "1. a\n1. b")] == [
        [1, 3, 7],
        [1, 2],
    ]


def test_lists_links_and_tables_are_real(files):
    page = BeautifulSoup(files["report.html"], "html.parser")
    addresses = {"https://example.org/r", "https://example.org/s"}
    assert page.select_one('.attributed ol[start="3"] li ul code').text == "code"
    assert {link["href"] for link in page.select(".attributed a")} == addresses
    assert not page.find("script")
    notes = (
        a.get_object()
        for p in PdfReader(io.BytesIO(files["report.pdf"])).pages
        for a in p.get("/Annots", [])
    )
    assert {own["/A"]["/URI"] for own in notes if "/URI" in own.get("/A", {})} == addresses


def test_the_marking_is_on_every_page_and_the_logo_on_the_cover(files):
    pdf = io.BytesIO(files["report.pdf"])
    assert all(page.startswith("Privileged") for page in pdf_pages(pdf))
    assert PdfReader(pdf).pages[0].images[0].image.size == (90, 30)
    assert b'src="data:image/jpeg;base64' in files["report.html"]


def test_an_omitted_section_is_listed_and_keeps_its_findings_and_its_share_of_chance(tmp_path):
    whole, short = Run(audit(tmp_path)), Run(audit(tmp_path, omit=["drift", "errors"]))
    assert short.results == whole.results
    assert short.text.count("Has the result changed over time?") == 1
    assert "“Has the result changed over time?”. They were computed" in front(short)
    assert "in 2026-01" in front(short) and "mistakes" not in short.text


def test_the_auditors_dated_check_replaces_the_status_note(tmp_path):
    check = {"note": "Signed into law.", "checked_on": "2026-12-01", "status": "in force"}

    def run(**report):
        frame = records(CELLS, "sex", "day")
        return Run(
            write_audit(tmp_path, frame, data=DATA, framework="brazil_bill2338", report=report)
        )

    assert "A bill, not law" in front(run())
    text = run(framework_status=check).text
    assert "In force. The auditor's own check, on December 1, 2026: Signed into law." in text
    assert "A bill, not law" not in text


@pytest.mark.parametrize(
    ("report", "message"),
    [
        ({"omit": ["selection"]}, '"selection" is required'),
        ({"omit": ["findings"]}, '"findings" is required'),
        ({"omit": ["drfit"]}, 'Did you mean "drift"?'),
        ({"notes": {"selectoin": "Text."}}, 'Did you mean "selection"?'),
        ({"notes": {"drift": "Text."}, "omit": "drift"}, "which `report.omit` drops"),
        ({"opinion": "absent.md"}, "`report.opinion`: Cannot read"),
        ({"opinion": "My opinion.docx"}, "Name a Markdown file"),
        ({"opinion": "empty.md"}, "empty.md is empty"),
        ({"opinion": "See ![it](a.png) here."}, "a picture in Markdown cannot be exported"),
        ({"opinion": "a|b\n-|-\n1|2|3"}, "more cells than its header"),
        ({"logo": "data.csv"}, "data.csv is not a picture"),
        ({"sections": "data.csv"}, "data.csv is not a Jupyter notebook"),
        ({"framework_status": {"note": "x", "checked_on": "2999-01-01"}}, "in the future"),
        ({"public_jobs": True}, "needs the column of jobs"),
    ],
)
def test_what_could_not_be_shown_is_refused_before_the_run(tmp_path, capsys, report, message):
    (tmp_path / "empty.md").write_text("\n")
    for name in ("check", "run"):
        status, printed = command(capsys, name, audit(tmp_path, **report))
        assert (status, message in printed, "Starting" in printed) == (2, True, False)


def test_results_by_job_stay_where_the_framework_calls_for_them(tmp_path, capsys):
    settings = {"framework": "eeoc_guidelines", "by": "job", "report": {"omit": "jobs"}}
    path = write_audit(tmp_path, "sex,hired,job\nF,1,a\n", **settings)
    assert "calls for results by job" in command(capsys, "check", path)[1]


def test_a_note_on_a_section_that_this_audit_lacks_is_not_dropped(tmp_path):
    with pytest.raises(InputError, match="has no such section"):
        Run(audit(tmp_path, notes={"errors": "Text."})).document.report()


def test_a_remark_added_to_the_notebook_reaches_the_exports(tmp_path):
    def add(cells):
        ids, markdown = [cell.id for cell in cells], nbformat.v4.new_markdown_cell
        cells[ids.index("tiers")].source += "\n\nThere are no classes."
        cells.insert(ids.index("scoring"), markdown("A loose remark."))
        cells.insert(1, markdown("Before it all."))
        cells.append(markdown("## My heading\n\nMy words."))

    text = json.dumps(Run(audit(tmp_path), edit=add).document.report())
    for words in ("There are no classes.", "A loose remark.", "Before it all.", "My words."):
        assert "auditor" in text[text.index(words) - 200 : text.index(words)]
    assert ". My heading" in text
