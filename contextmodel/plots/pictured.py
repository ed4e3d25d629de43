"""Items' pictures in figures. A figure names them by key, so that a move need not resend them."""

from collections.abc import Mapping
from typing import Any

from contextmodel.classroom.pictures import looks_of
from contextmodel.plots.style import Figure
from contextmodel.studies.study import Study


def image(key: str, **place: Any) -> dict[str, Any]:
    return {"source": key, "xanchor": "center", "yanchor": "middle", "layer": "above", **place}


def on_hover(drawn: Figure, study: Study) -> Figure:
    """The page shows the picture of the item that a point's `customdata` begins with."""
    looks = looks_of(study)
    return drawn | {"pictures": [look.picture for look in looks.items]} if looks.any else drawn


def standing_alone(drawn: Figure, sources: Mapping[str, str]) -> Figure:
    """With the pictures themselves in place of their keys."""
    images = [one | {"source": sources[one["source"]]} for one in drawn["layout"].get("images", ())]
    return {
        "data": drawn["data"],
        "layout": drawn["layout"] | ({"images": images} if images else {}),
    }
