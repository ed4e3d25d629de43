"""Jinja templates, in which users' text is always escaped."""

import html
import json
from pathlib import Path

import jinja2
from markupsafe import Markup

from contextmodel.analysis.tipping import in_words
from contextmodel.reporting.numerals import figure
from contextmodel.studies.wording import counted, listing


def as_attribute(value: object) -> Markup:
    """JSON for an attribute in single quotes."""
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Markup(html.escape(text, quote=False).replace("'", "&#39;"))


def environment(folder: Path) -> jinja2.Environment:
    """The templates of a folder, and the macros in this package's own."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, Path(__file__).parent]),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters.update(
        json=as_attribute, figure=figure, counted=counted, listing=listing, in_words=in_words
    )
    return templates
