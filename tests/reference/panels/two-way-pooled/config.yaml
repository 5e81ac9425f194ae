data: ../unbalanced/data.csv
response: y
predictors: [a, b]
errors: {cluster: [firm, year]}
