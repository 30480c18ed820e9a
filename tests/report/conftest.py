import pytest


@pytest.fixture
def without_page(monkeypatch):
    """Drawing the figures takes most of a report's time, and these tests don't look at them."""
    monkeypatch.setattr("confclass.report.writing.render_page", lambda *_: ("", {}))
