"""Filling a template from templates/. Values are escaped, so users' text stays text."""

from typing import Any

import jinja2

from tagwright.files import PathLike, replacing

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_page(path: PathLike, template: str, *, title: str, **values: Any) -> None:
    """Write one HTML file that needs no other. The template extends page.html."""
    with replacing(path) as file:
        for piece in _TEMPLATES.get_template(template).generate(title=title, **values):
            file.write(piece.encode("utf-8", "replace"))
