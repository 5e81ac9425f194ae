data: ../../../../examples/bodyfat.csv
response: bodyfat
predictors: all
ridge: {lambda: 2}
