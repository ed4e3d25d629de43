"""The models as plain loops over rows, sharing nothing with the package."""

import math


def weights(training, dimensions):
    def credit(row, category):
        labels = row["category"].split("&")
        return row["frequency"] * (category in labels) / len(labels)

    found = {}
    for category in {name for row in training for name in row["category"].split("&")}:
        base = sum(credit(r, category) for r in training) / sum(r["frequency"] for r in training)
        for d in dimensions:
            for value in {row[d] for row in training} - {""}:
                rows = [row for row in training if row[d] == value]
                share = sum(credit(r, category) for r in rows) / sum(r["frequency"] for r in rows)
                distinct = {tuple(row[name] for name in dimensions) for row in rows}
                if share >= 0.75 - 1e-12 and share > base + 1e-12 and len(distinct) >= 3:
                    found[category, d, value] = share
    return found


def context(training, item, s, w):
    sums, total = {}, 0
    for row in training:
        similarity = row["frequency"]
        for d in s:
            if item[d] and row[d] and item[d] != row[d]:
                similarity *= w.get((row["category"], d, item[d]), s[d])
        total += similarity
        for category in row["category"].split("&"):
            sums[category] = sums.get(category, 0) + similarity
    return {category: summed / total for category, summed in sums.items()}


def distance_model(training, item, nominal, values, r, p, prototype):
    strength = {}
    for category in {name for row in training for name in row["category"].split("&")}:
        rows = [row for row in training if category in row["category"].split("&")]
        evidence = 0
        for group in [rows] if prototype else [[row] for row in rows]:
            total = 0
            for d in nominal:
                known = [row for row in group if row[d]]
                if item[d] and known:
                    count = sum(row["frequency"] for row in known)
                    if nominal[d]:
                        gap = sum(e["frequency"] * (e[d] != item[d]) for e in known) / count
                    else:
                        mean = sum(e["frequency"] * float(e[d]) for e in known) / count
                        gap = abs(float(item[d]) - mean)
                    total += values[f"attention[{d}]"] * gap**r
            times = 1 if prototype else group[0]["frequency"]
            evidence += times * math.exp(-values["c"] * (total ** (1 / r)) ** p)
        strength[category] = values[f"bias[{category}]"] * evidence ** values.get("gamma", 1)
    return {category: part / sum(strength.values()) for category, part in strength.items()}
