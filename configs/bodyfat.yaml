title: Body fat from three measurements
data: ../examples/bodyfat.csv
response: bodyfat
predictors: [triceps, thigh, midarm]
columns:
  bodyfat: {label: body fat, unit: percentage points}
  triceps: {label: triceps skinfold, unit: mm}
  thigh: {label: thigh circumference, unit: cm}
  midarm: {label: midarm circumference, unit: cm}
document:
  purpose: Whether three easy measurements can stand in for weighing under water, in 20 healthy women.
