"""Similarities too small for a float to hold. The same ratios are then found from logarithms."""

import math

import numpy as np

from contextmodel.studies.design import Matrix, row_sums

TINY = 1e-290


def relative(logs: Matrix) -> Matrix:
    """From logarithms, each number as a share of the greatest in its row."""
    return np.exp(logs - logs.max(axis=-1, keepdims=True))


def can_be_raised(evidence: Matrix, gamma: Matrix) -> bool:
    """Whether the evidence, and that to the power gamma, are well within a float's range."""
    least, most = evidence.min(), evidence.max()
    return least > TINY and gamma.max() * max(-math.log(least), math.log(most)) < 600


def log_evidence(log_similarity: Matrix, counts: Matrix) -> Matrix:
    """Each category is summed on a scale of its own. `counts` is exemplars by categories."""
    sums = []
    for times in counts.T:
        own = log_similarity[..., times > 0]
        greatest = np.nan_to_num(own.max(axis=-1, keepdims=True), neginf=0)
        sums.append(greatest + np.log(np.exp(own - greatest) @ times[times > 0, None]))
    return np.concatenate(sums, axis=-1)


def choice(log_similarity: Matrix, counts: Matrix, bias: Matrix, gamma: Matrix) -> Matrix:
    strength = relative(np.log(bias) + gamma * log_evidence(log_similarity, counts))
    return strength / row_sums(strength)
