title: Hedge effectiveness (simulated data)
data: ../examples/hedges.csv
by: hedge
id: month
time: month
# window: 36 months  # for a rolling test; on these data, run it with --as-of 2024-12-31
response: swap
predictors: [item]
columns:
  swap: {label: the swap's gain, unit: k€}
  item: {label: the hedged item's gain, unit: k€}
gates:  # two hedges fail these, so the run exits with 3
  require:
    - coef(item) >= -1.25 and coef(item) <= -0.8
    - r_squared >= 0.8
    - rows >= 30
document:
  purpose: Whether each swap's monthly change in value offsets that of the item it hedges.
  signoff: [Treasury, Controller]
