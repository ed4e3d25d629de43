"""What the results of analyses share: a table, with sentences that say how to read it."""

import html

import pandas as pd


class Result:
    """Shows as its `summary` above its `table`, in a terminal or a notebook."""

    table: pd.DataFrame

    @property
    def summary(self) -> list[str]:
        """The sentences that say how to read the table."""
        raise NotImplementedError

    def __repr__(self) -> str:
        table = self.table.to_string(float_format="{:.4g}".format, max_rows=60, na_rep="–")
        return "\n".join([*filter(None, self.summary), "", table])

    def _repr_html_(self) -> str:
        text = "".join(f"<p>{html.escape(line)}</p>" for line in self.summary if line)
        table = self.table.to_html(float_format="{:.4g}".format, max_rows=60, na_rep="–", border=0)
        return f'<div class="tex2jax_ignore mathjax_ignore">{text}{table}</div>'
