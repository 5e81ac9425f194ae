data: ../../../../examples/inverse_response.csv
response: Y2
predictors: [A, B, C]
