"""The baseline: one learner at a time, in numpy. Each gives P(right) on each trial."""

import numpy as np


def softmax(z):
    raised = np.exp(z - z.max())
    return raised / raised.sum()


def alcove(items, rows, labels, categories, c, attention_rate, weight_rate, phi):
    attention = np.full(items.shape[1], 1 / items.shape[1])
    weights, all_gaps = np.zeros((categories, len(items))), (items[:, None] != items) * 1.0
    for row, label in zip(rows, labels, strict=True):
        gaps = all_gaps[row]
        activation = np.exp(-c * (gaps @ attention))
        output = weights @ activation
        yield softmax(phi * output)[label]
        error = np.minimum(0, -1 - output)
        error[label] = max(0, 1 - output[label])
        blame = activation * (error @ weights)
        weights += weight_rate * np.outer(error, activation)
        attention = np.maximum(0, attention - attention_rate * c * (blame @ gaps))


def sustain(items, rows, labels, categories, r, beta, d, eta):
    coded, tuning = np.eye(items.max() + 1)[items], np.ones(items.shape[1])
    positions, weights = np.zeros((0, *coded.shape[1:])), np.zeros((0, categories))

    def compete(item, winner=None):
        apart = np.abs(item - positions).sum(axis=2) / 2
        active = np.exp(-tuning * apart) @ tuning**r / (tuning**r).sum()
        if winner is None:
            winner = (active >= active.max() * (1 - 1e-13)).argmax()
        strength = active[winner] ** (1 + beta) / (active**beta).sum()
        return winner, apart[winner], strength, weights[winner] * strength

    for row, label in zip(rows, labels, strict=True):
        item, output = coded[row], np.zeros(categories)
        if len(weights):
            winner, apart, strength, output = compete(item)
        yield softmax(d * output)[label]
        if (output >= output[label]).sum() > 1:
            positions = np.concatenate([positions, item[None]])
            weights = np.vstack([weights, np.zeros(categories)])
            winner, apart, strength, output = compete(item, -1)
        error = np.minimum(0, -output)
        error[label] = max(0, 1 - output[label])
        weights[winner] += eta * error * strength
        positions[winner] += eta * (item - positions[winner])
        tuning = tuning + eta * np.exp(-tuning * apart) * (1 - tuning * apart)


def rational(items, rows, labels, categories, coupling, s_feature, s_label, gamma):
    dimensions = np.arange(items.shape[1])
    levels = np.array([len(set(column)) for column in items.T])
    values, named = np.zeros((1, len(dimensions), items.max() + 1)), np.zeros((1, categories))
    for row, label in zip(rows, labels, strict=True):
        sizes = named.sum(axis=1, keepdims=True)
        prior = np.append(coupling * sizes[:-1, 0], 1 - coupling)
        alike = (values[:, dimensions, items[row]] + s_feature) / (sizes + levels * s_feature)
        posterior = prior * alike.prod(axis=1)
        expects = (named + s_label) / (sizes + categories * s_label)
        strength = (posterior @ expects / posterior.sum()) ** gamma
        yield strength[label] / strength.sum()
        explains = posterior * expects[:, label]
        joined = (explains >= explains.max() * (1 - 1e-12)).argmax()
        if joined == len(named) - 1:
            values, named = (np.concatenate([one, one[-1:]]) for one in (values, named))
        values[joined, dimensions, items[row]] += 1
        named[joined, label] += 1
