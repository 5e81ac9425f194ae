data: ../singletons/data.csv
response: y
predictors: [a, b]
absorb: [firm, year]
weights: w
errors: {cluster: [firm, year]}
