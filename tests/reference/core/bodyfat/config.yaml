data: ../../../../examples/bodyfat.csv
response: bodyfat
predictors: [triceps, thigh, midarm]
