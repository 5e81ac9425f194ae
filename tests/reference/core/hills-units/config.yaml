data: ../../../../examples/hills.csv
response: time
derive: {climb_k: climb / 1000}
predictors: [dist, climb_k]
