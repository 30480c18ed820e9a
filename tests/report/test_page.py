"""The page in a browser."""

import shutil

import pytest

from tests.report.folders import HOSTILE

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


@pytest.fixture
def page(browser, folder):
    """The report, which must neither fail nor ask for any other file."""
    address, problems, requests = (folder / "report.html").as_uri(), [], []
    page = browser.new_page(
        viewport={"width": 1280, "height": 400}, permissions=["clipboard-read", "clipboard-write"]
    )
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [address]


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def rows(table):
    return [row.split() for row in table.locator("tbody tr:visible").all_inner_texts()]


def test_it_opens_with_the_best_across_data_sets_and_shows_names_as_text(page):
    assert page.title() == "grid, suite, sweep · confclass report"
    assert "the best mean rank of 3 settings is 1.00, with mean" in page.locator("main p").first.inner_text()
    assert section(page, f"{HOSTILE[0]} (run suite)").count() == 1
    _, recall, confusion = section(page, "iris").locator("table").all()
    assert rows(recall) == [["mean", "87.5", "75.0", "100.0"]]
    assert rows(confusion) == [["<i>", "1.5", "0.5"], ["=a", "0.0", "0.5"]]
    assert "Rows per repeat: the mean of 2 repeats" in section(page, "iris").inner_text()
    assert rows(section(page, "Diversity"))[0][1:3] == ["2.50", "5.50"]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 7


def test_filtering_and_sorting_work_together_and_the_bound_stays_last(page):
    wide = section(page, "wide")
    heading, search = wide.get_by_role("button", name="error %"), wide.get_by_role("searchbox")

    def names():
        return [row[0] for row in rows(wide)]

    heading.click()
    assert (names()[0], names()[-1]) == ("top_mean(n=14)", "oracle")
    search.fill("TOP n=1")
    ascending = [f"top_mean(n={n})" for n in (14, 13, 12, 11, 10, 1)]
    assert names() == ascending
    assert wide.locator("output").inner_text() == "6 of 20"
    heading.click()
    assert names() == ascending[::-1]
    search.fill("")
    assert names()[5:] == [*(f"top_mean(n={n})" for n in range(1, 15)), "oracle"]

    scroller = wide.locator(".scroll")
    assert scroller.evaluate("box => { box.scrollTop = 100; return box.scrollTop }") == 100
    assert heading.bounding_box()["y"] >= scroller.bounding_box()["y"]


def test_nothing_overflows_a_phone_or_a_printed_page(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 700})  # A4 within its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    table = section(page, "Across data sets, group 2").locator(".table").first
    printed = table.locator("th:not(.l):visible").all_text_contents()
    assert printed == table.locator(".scroll th:not(.l)").all_text_contents()
    assert len(printed) == 20


def test_the_buttons_copy_a_table_and_a_config_and_a_link_leads_back(page):
    def copied(button):
        button.click()
        page.get_by_role("button", name="Copied").first.wait_for()
        return page.evaluate("navigator.clipboard.readText()")

    assert r"\textbf{9.50}" in copied(section(page, "iris").get_by_role("button", name="Copy as LaTeX").first)
    again = section(page, "Running it again")
    again.locator("summary").first.click()
    assert copied(again.get_by_role("button", name="Copy the config")).startswith(
        "# Save this as config.yaml"
    )
    again.get_by_role("link", name="Contents").click()
    page.locator("h1").wait_for()
    assert page.evaluate("new Promise(done => setTimeout(() => done(scrollY), 50))") == 0
