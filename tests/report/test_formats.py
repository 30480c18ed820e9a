"""Users' text stays text in every format, and the page works in a browser."""

import base64
import html
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest

from confclass.report.rendering import latex, markdown
from confclass.results.tables import KEY
from tests.report.folders import HOSTILE, alone, errors, run_report, team, write_run, write_sweep

MEASURES = [
    "q_statistic",
    "correlation",
    "disagreement",
    "double_fault",
    "entropy",
    "kohavi_wolpert",
    "kappa",
]
MEASURES += ["difficulty", "generalized", "coincident_failure"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("results")
    settings = {
        alone(): errors(12, spread=0),
        team(): errors(9.5, spread=0),
        team("vote"): errors(100 / 3, 3),
    }
    pairs = [("<i>", "<i>", 0.8, 0.8)] * 3 + [("<i>", "=a", 0.3, 0.7), ("=a", "=a", 0.9, 0.9)]
    write_run(
        path / "suite",
        dict.fromkeys([*HOSTILE, "iris"], settings),
        predictions=pd.DataFrame(
            [("iris", *team(), *pair) for pair in pairs],
            columns=[*KEY, "actual", "predicted", "support_actual", "support_predicted"],
        ),
        classes=["<i>", "=a"],
        diversity=pd.DataFrame([("iris", "mfs", "gaussian", *[0.1] * 10)], columns=[*KEY[:3], *MEASURES]),
    )
    write_sweep(path / "sweep", HOSTILE[0], {0.5: 18}, ["local_accuracy", "margin"], folds_hash="other")
    run_report(path)
    return path


def test_html_and_its_figures_show_names_as_text(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<b>5%" not in page
    assert "<i>" not in page
    assert all(f">{name}" in html.unescape(page) for name in HOSTILE)
    figures = [base64.b64decode(data) for data in re.findall(r'base64,([^"]+)"', page)]
    texts = ["".join(ElementTree.fromstring(figure).itertext()) for figure in figures]
    assert [HOSTILE[0] in text for text in texts] == [False, False, False, False, True, True, False]
    kinds = sorted(file.stem.split("-")[0] for file in (folder / "report-figures").glob("*.pdf"))
    assert kinds == ["calibration", "diversity", "grid", "ranks", "rejection", "roc", "sweep"]


@pytest.mark.usefixtures("without_page")
def test_markdown_shows_names_as_text(folder, tmp_path):
    text = run_report(shutil.copytree(folder, tmp_path / "copy"), "--format", "markdown").stdout
    assert "## &lt;b&gt;5%\\_a&amp;b&lt;/b&gt;" in text
    assert "| a\\|b | 12.00 ± 2.79 | **9.50 ± 2.79** |" in text
    assert markdown.escape("1. $5 *a* _b_ local_accuracy") == r"1\. \$5 \*a\* \_b\_ local_accuracy"


@pytest.mark.usefixtures("without_page")
def test_latex_has_rules_bold_and_marks(folder, tmp_path):
    text = run_report(shutil.copytree(folder, tmp_path / "copy"), "--format", "latex", "--full").stdout
    assert r"\toprule" in text
    assert r"\textbf{9.50}{\scriptsize$\pm$2.79}\rlap{$^{+}$}" in text
    assert latex.escape(HOSTILE[0]) == r"\textless{}b\textgreater{}5\%\_a\&b\textless{}/b\textgreater{}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.usefixtures("without_page")
def test_latex_compiles_and_fits_the_page(folder, tmp_path):
    text = run_report(shutil.copytree(folder, tmp_path / "copy"), "--format", "latex", "--full").stdout
    source = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{text}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source, encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")
    assert b"Overfull" not in done.stdout


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")
def test_the_page_in_a_browser(folder):
    from playwright.sync_api import sync_playwright

    address = (folder / "report.html").as_uri()
    problems, requests = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-quic"]
        )
        page = browser.new_page(viewport={"width": 1200, "height": 700})
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)

        def rows(table):
            return [row.split() for row in table.locator("tbody tr").all_inner_texts()]

        section = page.locator("section", has=page.get_by_role("heading", name="iris", exact=True))
        scores, recall, confusion = section.locator("table").all()
        for expected in (["9.50", "12.00", "33.33"], ["33.33", "12.00", "9.50"]):
            scores.get_by_role("button", name="error %").click()
            assert [row[row.index("±") - 1] for row in rows(scores)] == expected
        assert rows(recall) == [["mean", "87.5", "75.0", "100.0"]]
        assert rows(confusion) == [["<i>", "1.5", "0.5"], ["=a", "0.0", "0.5"]]  # per repeat
        assert rows(page.locator("section", has_text="Diversity and gain"))[0][1:3] == ["2.50", "5.50"]
        assert page.get_by_role("heading", name=f"{HOSTILE[0]} (run suite)", exact=True).count() == 1
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 7
        browser.close()
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
