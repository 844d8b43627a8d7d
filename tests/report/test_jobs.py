"""Every job and every tool has its tables: in the HTML, the PDF and the spreadsheet."""

import io

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import Run, pdf_pages, records, write_audit
from pypdf import PdfReader
from pytest import approx

from auditlib.publish.bundle import exports
from auditlib.report import jobs
from auditlib.resources import EXAMPLES

WOMEN = {f"Job {j:02}": 100 + j for j in range(45)} | {"Job 30": 40, "Job 12": 90}
CELLS = {(job, "F"): (x, 300) for job, x in WOMEN.items()}
CELLS |= {(job, "M"): (120, 300) for job in WOMEN}


def bundle_files(folder):
    path = write_audit(folder, records(CELLS, "job", "sex"), by="job", data={"count": "n"})
    return exports(Run(path, render=True).document)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return bundle_files(tmp_path_factory.mktemp("jobs"))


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
        ["Job", "Result", "Records", "Male", "Female"],
        ["Job 30", "1 established", "600", "1.00", "0.33*"],
        ["Job 12", "1 flag", "600", "1.00", "0.75"],
    ]
    assert (len(short.find_all("tr")), len(rows)) == (41, 46)


def test_the_pdfs_contents_and_bookmarks_reach_the_jobs(files):
    pdf = PdfReader(io.BytesIO(files["report.pdf"]))
    at = next(
        i
        for i, own in enumerate(pdf.outline)
        if str(own.get("/Title") if isinstance(own, dict) else "").endswith("each job or place")
    )
    assert {own.title for own in pdf.outline[at + 1]} == set(WOMEN)


def test_past_its_limit_the_pdf_names_every_job_and_says_where_the_rest_are(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "PRINTED_ROWS", 14)
    monkeypatch.setattr(jobs, "LONGEST_OVERVIEW", 41)
    own = bundle_files(tmp_path)
    pdf = " ".join(pdf_pages(io.BytesIO(own["report.pdf"])))
    assert [job for job in WOMEN if f"{job}: Selection rate Group" in pdf] == ["Job 12", "Job 30"]
    assert all(job in pdf for job in WOMEN) and "the tables of the 2 worst" in pdf
    assert own["report.html"].count(b'<section class="place"') == 45


def test_the_spreadsheet_has_numbers_for_each_kind_of_table(files):
    sheets = pd.read_excel(io.BytesIO(files["results.xlsx"]), sheet_name=None)
    assert list(sheets)[:4] == ["About", "Findings", "Selection rates", "Selection rates by job"]
    women = sheets["Selection rates by job"].query("Group == 'Female'").set_index("Job or place")
    assert women["Selection rate: count"].to_dict() == WOMEN
    assert women["Selection impact ratio"]["Job 30"] == approx(1 / 3, abs=1e-12)
    assert women["Selection impact ratio: more than chance"].dropna().to_dict() == {"Job 30": "yes"}


def test_each_tool_has_its_table_in_each_job():
    folder = EXAMPLES / "ats_export"
    places = [b for b in Run(folder / "audit.yml").document.report() if b["kind"] == "place"]
    families = pd.read_csv(folder / "applications.csv")["Job Family"].unique()
    titles = "Video interview. Scoring rate", "Coding test. Selection rate"
    assert {table["caption"] for place in places for table in place["blocks"]} == {
        f"{job}: {title}" for job in families for title in titles
    }
