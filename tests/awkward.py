"""Seeded tables and configs that combine every awkwardness at random."""

import numpy as np
import pandas as pd

COLUMNS = {
    "plain": lambda rng, n: rng.normal(5, 1, n),
    "skewed": lambda rng, n: rng.lognormal(0, 1.5, n),
    "signed": lambda rng, n: rng.normal(size=n),
    "counts": lambda rng, n: rng.poisson(1, n).astype(float),
    "binary": lambda rng, n: rng.integers(0, 2, n).astype(float),
    "constant": lambda rng, n: np.full(n, 3.0),
    "zeros": lambda rng, n: np.zeros(n),
    "spike": lambda rng, n: np.eye(1, n)[0],
    "huge": lambda rng, n: rng.uniform(1, 9, n) * 1e19,
    "tiny": lambda rng, n: rng.uniform(1, 9, n) * 1e-19,
    "offset": lambda rng, n: 1e9 + rng.normal(size=n),
    "coded": lambda rng, n: np.append(rng.uniform(1, 5, n - 1), -999),
}


def awkward_case(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([3, 4, 5, 6, 8, 12, 30, 60, 200, 900]))

    def pick(*options):
        return options[rng.integers(len(options))]

    names = [str(name) for name in rng.choice(list(COLUMNS), rng.integers(1, 6), replace=False)]
    table = pd.DataFrame({name: COLUMNS[name](rng, n) for name in names})
    signal = (table / (table.abs().max() + 1e-300)).sum(axis=1)
    noise = rng.normal(size=n)
    table["y"] = pick(
        signal + noise, signal + 0.01 * noise, signal, np.exp(signal + noise), noise, 1e19 * (5 + signal + noise),
        1.0 * (signal + noise > 1), np.round(3 + noise), signal + noise + 1e6 * (np.arange(n) == 2),
    )  # fmt: skip
    table["g"] = rng.choice(list("abcd"), n, p=pick([0.25] * 4, [0.9, 0.05, 0.03, 0.02], [1, 0, 0, 0]))
    table["h"] = rng.choice(["u", "v"], n)
    table["twin"] = 2 * table[names[0]] + pick(0, 1e-3) * noise[::-1] * table[names[0]].std()
    table["w"] = pick(rng.uniform(0.1, 5, n), rng.integers(0, 3, n))
    table["t"] = pick(rng.permutation(n), np.arange(n) // 3, pd.date_range("2020-01-01", periods=n))
    first = names[0]
    extras = [
        "g",
        "h",
        "twin",
        "g:h",
        f"{first}:g",
        f"{first}^2",
        f"{first}:{names[-1]}",
        f"abs({first})",
        "t",
        'g == "a"',
    ]
    predictors = [*names, *(extra for extra in extras if rng.random() < 0.2)]
    options = {
        "response": pick("log(y)", "sqrt(y)", "1/y", "y / 10", "y / w"),
        "weights": "w",
        "intercept": False,
        "time": "t",
        "errors": pick("hc0", "hc2", "hc3", {"cluster": "g"}, {"cluster": "t"}),
        "hypotheses": [f"{first} > 0", [f"{first} = 1", f"{names[-1]} = 1"]],
        "predict": [{name: str(value) for name, value in table.iloc[0].items()}],
        "models": {"other": {"predictors": [first, "h"]}, "rescaled": {"response": "y * 2"}},
        "ridge": {"lambda": pick(0, 1)},
        "keep": [first],
        "columns": {first: {"sign": "positive", "range": [0, 5], "unit": "kg"}},
        "id": "h",
        "by": "h",
        "gates": {"max_vif": 5, "min_r_squared": 0.1},
    }
    config = {"response": "y", "predictors": predictors} | {
        key: value for key, value in options.items() if rng.random() < 0.17
    }
    if "time" in config and rng.random() < 0.5:
        config["errors"] = {"hac": int(rng.integers(0, 4))}
    return config, table
