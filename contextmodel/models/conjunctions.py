"""How membership of A&B follows from the memberships of A and of B."""

from collections.abc import Callable, Sequence

import numpy as np

from contextmodel.models.slopes import slopes
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.labels import Label
from contextmodel.studies.wording import listing

# `members` has one row for each category in the conjunction, so `a, b = members` works for a
# pair. `rest` is the highest membership outside it.
Rule = Callable[[Matrix, Matrix], Matrix]


def balanced(members: Matrix, rest: Matrix) -> Matrix:
    """High when the members are high, when they are nearly equal, and when the rest is low."""
    return members.mean(axis=0) * (1 - (members.max(axis=0) - members.min(axis=0))) * (1 - rest)


def product(members: Matrix, rest: Matrix) -> Matrix:
    return members.prod(axis=0)


def minimum(members: Matrix, rest: Matrix) -> Matrix:
    return members.min(axis=0)


def mean(members: Matrix, rest: Matrix) -> Matrix:
    return members.mean(axis=0)


def probabilistic_sum(members: Matrix, rest: Matrix) -> Matrix:
    return 1 - (1 - members).prod(axis=0)


RULES: dict[str, Rule] = {
    rule.__name__: rule for rule in (balanced, product, minimum, mean, probabilistic_sum)
}


def find_rule(rule: str | Rule) -> Rule:
    if callable(rule):
        return rule
    if rule not in RULES:
        raise InputError(f'There is no conjunction rule "{rule}". Use {listing(RULES, "or")}.')
    return RULES[rule]


def spell_rule(rule: str | Rule, members: Sequence[str], rest: str) -> str:
    """A rule written out with these names or numbers put in."""
    listed = ", ".join(members)
    gap = f"|{members[0]} − {members[1]}|" if len(members) == 2 else f"range({listed})"
    spelled = {
        "balanced": f"mean({listed}) × (1 − {gap}) × (1 − {rest})",
        "product": " × ".join(members),
        "minimum": f"min({listed})",
        "mean": f"mean({listed})",
        "probabilistic_sum": "1 − " + " × ".join(f"(1 − {member})" for member in members),
    }
    return spelled[rule] if isinstance(rule, str) else f"your rule({listed}; {rest})"


class Conjunctions:
    """A study's conjunctions under one rule."""

    def __init__(self, rule: str | Rule, labels: Sequence[Label]) -> None:
        self.rule = find_rule(rule)
        # Conjunctions of one size go through the rule together.
        sizes = dict.fromkeys(map(len, labels))
        self._batches = [np.array([one for one in labels if len(one) == size]) for size in sizes]

    def extend(self, memberships: Matrix) -> Matrix:
        """The memberships of categories, with a column added for each conjunction."""
        if not self._batches:
            return memberships
        rows = memberships.reshape(-1, memberships.shape[-1]).T
        columns = [rows]
        for members in self._batches:
            outside = (np.arange(len(rows))[:, None, None] != members).all(axis=2)
            rest = (rows[:, None] * outside[..., None]).max(axis=0)
            joint = self.rule(rows[members.T].reshape(members.shape[1], -1), rest.ravel())
            columns.append(np.asarray(joint, float).reshape(rest.shape))
        return np.concatenate(columns).T.reshape(*memberships.shape[:-1], -1)

    def pull_back(self, memberships: Matrix, slope: Matrix) -> Matrix:
        """A gradient over the extended columns as one over the categories, whatever the rule."""
        if slope.shape == memberships.shape:
            return slope
        return np.vecdot(slopes(self.extend, memberships, central=True)[1], slope[:, None])
