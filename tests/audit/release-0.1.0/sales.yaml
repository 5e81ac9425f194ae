data: sales.csv
response: y
predictors: [a, b, g]
gates: {max_coefficient_shift: 5}
output: {dir: runs, formats: [csv]}
