"""The HTML report in Chromium, from a phone to a desktop."""

import shutil

import pytest
from helpers import Run
from playwright.sync_api import expect, sync_playwright

from auditlib.publish.exporters import HTMLReport
from auditlib.resources import EXAMPLES

pytestmark = pytest.mark.browser
OFF_SCREEN = """() => [...document.querySelectorAll("main td, main img, main .point")]
  .filter((own) => own.getBoundingClientRect().right > innerWidth + 1)
  .map((own) => own.closest("table, figure").innerText.slice(0, 60))"""


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()


def load(page, example):
    notebook = Run(EXAMPLES / example / "audit.yml", render=True).document.notebook
    page.goto("about:blank")
    page.set_content(HTMLReport().from_notebook_node(notebook)[0])


@pytest.mark.parametrize("example", ["hiring", "ats_export", "language_model"])
def test_no_cell_or_point_is_off_the_screen(page, example):
    load(page, example)
    assert page.locator(".point").count() > 10
    for width in (320, 600, 800, 1152, 1440):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(OFF_SCREEN) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_jobs_can_be_searched_and_a_link_still_reaches_one_that_is_hidden(page):
    load(page, "ats_export")
    page.get_by_role("searchbox").fill("DATA eng")
    expect(page.locator(".place:visible h3")).to_have_text(["Data Engineering"])
    page.get_by_role("link", name="Product Operations").first.click()
    expect(page.locator(".place:visible")).to_have_count(40)
