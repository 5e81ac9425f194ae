data: ../disconnected/data.csv
response: y
predictors: [a, b]
absorb: [firm, year]
weights: w
