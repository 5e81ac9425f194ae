data: ../unbalanced/data.csv
response: y
predictors: [a, b]
absorb: [region:year]
errors: {cluster: region}
