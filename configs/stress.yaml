title: Loan losses under stress (simulated data)
data: ../examples/stress.csv
id: quarter
time: quarter
goal: predict
response: loss
predictors: [lag(loss), diff(unemployment), lag(growth)]
errors: {hac: 4}
holdout: quarter >= 2023-01-01  # the back-test
predict: {path: ../examples/stress-scenarios.csv, by: scenario}
columns:
  loss: {label: loss rate, unit: "%"}
  unemployment: {label: unemployment, unit: "%"}
  growth: {label: GDP growth, unit: "%"}
gates:
  require:
    - upper(lag(loss)) < 1
    - lower(diff(unemployment)) > 0
    - upper(lag(growth)) < 0
    - holdout_mape <= 0.15
document:
  purpose: Validates the quarterly model of a loan book's loss rate, and projects it under three scenarios.
  signoff: [Model owner, Validator]
