data: data.csv
response: weight
predictors: [Time, Diet, "Time:Diet"]
weights: 1 / (Time + 2)^2
errors: {cluster: Chick}
