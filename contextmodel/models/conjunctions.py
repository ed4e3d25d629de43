"""How membership of A&B follows from the memberships of A and of B."""

from collections.abc import Callable, Sequence

import numpy as np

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

    def __init__(self, rule: str | Rule, labels: Sequence[Label], categories: int) -> None:
        self._rule, self._categories = find_rule(rule), categories
        # Conjunctions of one size go through the rule together.
        self._batches = []
        for size in dict.fromkeys(map(len, labels)):
            members = np.array([label for label in labels if len(label) == size])
            outside = np.ones((len(members), categories), bool)
            np.put_along_axis(outside, members, False, axis=1)
            self._batches.append((members.T, outside))

    def _apply(self, members: Matrix, rest: Matrix) -> Matrix:
        flat = self._rule(members.reshape(len(members), -1), rest.ravel())
        return np.asarray(flat, float).reshape(rest.shape)

    def extend(self, singles: Matrix) -> Matrix:
        """Items by categories, with a column added for each conjunction."""
        columns = [singles]
        for members, outside in self._batches:
            rest = (singles[:, None, :] * outside).max(axis=2).T
            columns.append(self._apply(singles.T[members], rest).T)
        return np.concatenate(columns, axis=1)

    def pull_back(self, singles: Matrix, slope: Matrix) -> Matrix:
        """A gradient over the extended columns as one over `singles`, whatever the rule."""
        start, step = self._categories, 1e-7
        total = slope[:, :start].copy()
        for members, outside in self._batches:
            rivals = singles[:, None, :] * outside
            inputs = np.concatenate([singles.T[members], rivals.max(axis=2).T[None]])
            nudges = np.eye(len(inputs))[:, :, None, None] * step
            nudged = inputs[:, None] + np.concatenate([nudges, -nudges], axis=1)
            up, down = np.split(self._apply(nudged[:-1], nudged[-1]), 2)
            by_input = (up - down) / (2 * step) * slope[:, start : start + len(outside)].T
            items = np.arange(len(singles))
            np.add.at(total, (items, members[:, :, None]), by_input[:-1])
            if outside.any():
                np.add.at(total, (items, rivals.argmax(axis=2).T), by_input[-1])
            start += len(outside)
        return total
