"""Renders the templates. A failure becomes a message in its own card, and spares the rest."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from markupsafe import Markup

from contextmodel.app.jobs import explain
from contextmodel.reporting.templates import environment

_FAILED = Markup('<p class="cm-problem cm-failed" role="alert">{}</p>')


def _guarded(render: Callable[[], str]) -> Markup:
    try:
        return Markup(render())
    except Exception as error:
        return _FAILED.format(explain(error, "This could not be drawn."))


def _card(style: str = "", *, caller: Callable[[], str]) -> Markup:
    """What a template's `{% call card() %}` holds, as a card."""
    return Markup('<section class="cm-card {}">{}</section>').format(style, _guarded(caller))


TEMPLATES = environment(Path(__file__).parent / "templates")
TEMPLATES.globals["card"] = _card
TEMPLATES.filters["as_choices"] = lambda names: {name: name for name in names}


def draw(template: str, **names: Any) -> str:
    return str(_guarded(lambda: TEMPLATES.get_template(f"{template}.html").render(names)))
