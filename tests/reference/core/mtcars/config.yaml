data: ../../../../examples/mtcars.csv
id: car
response: mpg
predictors: [cyl, wt, drat]
models:
  plain: {predictors: [wt, cyl]}
  inverse: {predictors: [wt, 1/cyl]}
