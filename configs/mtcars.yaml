title: Fuel economy of 32 cars
data: ../examples/mtcars.csv
id: car
response: mpg
predictors: [cyl, wt, drat]
columns:
  mpg: {label: fuel economy, unit: mpg}
  cyl: {label: cylinders, sign: negative}
  wt: {label: weight, unit: 1000 lb, sign: negative}
  drat: {label: rear axle ratio}
models:
  plain: {predictors: [wt, cyl]}
  inverse: {predictors: [wt, 1/cyl]}
document:
  purpose: Which of three design choices go with the fuel economy of cars tested in 1973 and 1974.
