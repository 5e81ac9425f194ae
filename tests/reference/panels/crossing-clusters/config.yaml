data: ../unbalanced/data.csv
response: y
predictors: [a, b]
absorb: [year]
errors: {cluster: firm}
