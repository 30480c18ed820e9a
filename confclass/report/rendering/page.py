"""A report as one HTML file that needs nothing else, and its figures as PDF."""

import base64
import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from confclass.report.rendering.document import Picture, Section
from confclass.report.rendering.drawing import figure_bytes

FIGURES = "report-figures"


def render_page(sections: list[Section]) -> tuple[str, dict[str, bytes]]:
    """The HTML, and the PDF of each figure by file name."""
    pdfs: dict[str, bytes] = {}

    def image(picture: Picture) -> dict[str, object]:
        figure = picture.draw()
        stem = "-".join(re.findall(r"\w+", picture.name.lower()))[:60]
        file, count = f"{stem}.pdf", 1
        while file in pdfs:
            count += 1
            file = f"{stem}-{count}.pdf"
        pdfs[file] = figure_bytes(figure, "pdf")
        svg = figure_bytes(figure, "svg")
        points = re.findall(rb'width="([\d.]+)pt"', svg)[0]
        return {
            "svg": base64.b64encode(re.sub(rb"\n +", b"\n", svg)).decode(),
            "pixels": round(float(points) * 4 / 3),
            "pdf": f"{FIGURES}/{file}",
        }

    environment = Environment(
        loader=PackageLoader("confclass.report.rendering"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("report.html").render(sections=sections, image=image), pdfs
