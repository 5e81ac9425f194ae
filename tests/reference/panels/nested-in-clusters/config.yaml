data: ../unbalanced/data.csv
response: y
predictors: [a, b]
absorb: [firm, year]
errors: {cluster: region}
