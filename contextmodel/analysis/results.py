"""What the results of analyses share: a table, with sentences that say how to read it."""

import html
from typing import Any

import pandas as pd

_WRITTEN: dict[str, Any] = {"float_format": "{:.4g}".format, "max_rows": 60, "na_rep": "–"}


class Result:
    """Shows as its `summary` above its `table`, in a terminal or a notebook."""

    table: pd.DataFrame

    @property
    def summary(self) -> list[str]:
        """The sentences that say how to read the table."""
        raise NotImplementedError

    @property
    def tables(self) -> list[pd.DataFrame]:
        """All that it shows."""
        return [self.table]

    def __repr__(self) -> str:
        tables = (f"\n{table.to_string(**_WRITTEN)}" for table in self.tables)
        return "\n".join([*filter(None, self.summary), *tables])

    def _repr_html_(self) -> str:
        text = "".join(f"<p>{html.escape(line)}</p>" for line in self.summary if line)
        tables = "".join(table.to_html(border=0, **_WRITTEN) for table in self.tables)
        return f'<div class="tex2jax_ignore mathjax_ignore">{text}{tables}</div>'
