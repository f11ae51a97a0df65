from datetime import date
from itertools import count

import numpy as np
import pandas as pd


def totals(table):
    return table.groupby("shop", observed=True)["amount"].sum()


def best_day(table):
    return table["amount"].idxmax()


opening = pd.DataFrame({"day": pd.to_datetime(["2026-05-01", "2026-05-02"]), "rent": [3, None]}, index=["a", "b"])
holiday = date(2026, 12, 25)


def halve(w):
    return w / 2


def split(w):
    return w / np.linalg.norm(w), np.linalg.norm(w)


def roots(n):
    return [(k, k**0.5) for k in range(1, n + 1)]


def counter(start):
    return count(start)


def line(x, slope=1.0, shift=0.0, dtype=np.float64):
    if x < 0:
        raise ValueError("x is negative")
    return dtype(slope * x + shift)


def summary(expected):
    return {"outer": np.outer(expected, expected), "gap": np.ptp(expected)}


class Scaler:
    k = 1

    def apply(self, x):
        return self.k * x


def centre(w):
    w -= w.mean()


def fit(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]
