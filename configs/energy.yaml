title: Energy saved by a retrofit (simulated data)
data: ../examples/energy.csv
id: month
time: month
response: kwh
derive:
  cold: max(15.5 - temp, 0)  # degrees below the point at which the heating starts
predictors: [cold, output]
holdout: month >= 2024-01-01  # after the retrofit: predicted, never fitted
columns:
  kwh: {label: electricity, unit: kWh}
  cold: {label: heating need, unit: °C, sign: positive}
  output: {unit: tonnes, sign: positive}
gates:
  require: [cv_rmse <= 0.25, r_squared >= 0.75, t(cold) > 2, t(output) > 2]
document:
  purpose: The plant was retrofitted at the end of 2023. The saving is how far its use in 2024 (the held-out rows) fell below what the years before predict for the same weather and output.
  signoff: [Energy manager, Verifier]
