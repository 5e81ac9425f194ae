data: ../unbalanced/data.csv
response: y
predictors: [a, b]
absorb: [firm, year, shift]
weights: w
errors: hc1
