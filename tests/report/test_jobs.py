"""Every job and every tool has its tables: in the HTML, the PDF and the spreadsheet."""

import io

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import Run, pdf_pages, records, write_audit
from pypdf import PdfReader
from pytest import approx

from auditlib.publish.bundle import exports
from auditlib.resources import EXAMPLES

WOMEN = {f"Job {j:02}": 100 + j for j in range(45)} | {"Job 30": 40, "Job 12": 90}
CELLS = {(job, "F"): (x, 300) for job, x in WOMEN.items()}
CELLS |= {(job, "M"): (120, 300) for job in WOMEN}


def bundle_files(folder, **more):
    path = write_audit(folder, records(CELLS, "job", "sex"), by="job", data={"count": "n"}, **more)
    return exports(Run(path, render=True).document)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return bundle_files(tmp_path_factory.mktemp("jobs"), report={"in_full": True})


def test_each_jobs_table_is_in_the_pdf_and_the_html(files):
    pdf = " ".join(pdf_pages(io.BytesIO(files["report.pdf"])))
    page = BeautifulSoup(files["report.html"], "html.parser")
    places = {own.h3.text: own for own in page.select("section.place")}
    for job, x in WOMEN.items():
        row = f"Female 300 {x} {x / 300:.1%}"
        assert row in pdf.partition(f"{job}: Selection rate Group")[2][:300]
        assert row in " ".join(places[job].get_text(" ").split())
    links = {link["href"]: link.text for link in page.select("td a")}
    assert links == {f"#{own['id']}": job for job, own in places.items()}


def test_the_overview_is_labelled_and_the_worst_job_is_first(files):
    page = BeautifulSoup(files["report.html"], "html.parser")
    short, whole = [t for t in page.select("table") if t.caption and "worst" in t.caption.text]
    rows = [[cell.text for cell in row.find_all(["th", "td"])] for row in whole.find_all("tr")]
    assert rows[:3] == [
        ["Job", "Records", "Male", "Female", "Under 0.80?", "More than chance?"],
        ["Job 30", "600", "1.00", "0.33*", "Yes", "Yes"],
        ["Job 12", "600", "1.00", "0.75", "Yes", "Not shown"],
    ]
    assert (len(short.find_all("tr")), len(rows)) == (13, 46)


def test_the_pdfs_contents_and_bookmarks_reach_the_jobs(files):
    pdf = PdfReader(io.BytesIO(files["report.pdf"]))
    at = next(
        i
        for i, own in enumerate(pdf.outline)
        if str(own.get("/Title") if isinstance(own, dict) else "").endswith("each job or place")
    )
    assert {own.title for own in pdf.outline[at + 1]} == set(WOMEN)


@pytest.mark.parametrize(
    ("framework", "printed"), [("custom", ["Job 30"]), ("eeoc_guidelines", [*WOMEN])]
)
def test_the_pdf_has_a_job_if_a_conclusion_or_the_framework_calls_for_it(
    tmp_path, framework, printed
):
    both = {"attributes": {"sex": "sex", "race_ethnicity": "race"}, "framework": framework}
    frame = records(CELLS, "job", "sex").assign(race="White")
    run = Run(write_audit(tmp_path, frame, by="job", data={"count": "n"}, **both))
    places = {
        b["name"]: b.get("printed", True) for b in run.document.report() if b["kind"] == "place"
    }
    assert [job for job in WOMEN if places[job]] == printed


def test_the_spreadsheet_has_numbers_for_each_kind_of_table(files):
    sheets = pd.read_excel(io.BytesIO(files["results.xlsx"]), sheet_name=None)
    assert list(sheets)[:4] == ["About", "Findings", "Selection rates", "Selection rates by job"]
    women = sheets["Selection rates by job"].query("Group == 'Female'").set_index("Job or place")
    assert women["Selection rate: count"].to_dict() == WOMEN
    assert women["Selection impact ratio"]["Job 30"] == approx(1 / 3, abs=1e-12)
    assert [*women.index[women["Selection impact ratio: more than chance?"] == "Yes"]] == ["Job 30"]


def test_each_tool_has_its_table_in_each_job():
    folder = EXAMPLES / "ats_export"
    places = [b for b in Run(folder / "audit.yml").document.report() if b["kind"] == "place"]
    families = pd.read_csv(folder / "applications.csv")["Job Family"].unique()
    titles = "Video interview. Scoring rate", "Coding test. Selection rate"
    assert {table["caption"] for place in places for table in place["blocks"]} == {
        f"{job}: {title}" for job in families for title in titles
    }
