data: ../../../../examples/inverse_response.csv
response: Y1
predictors: [A, B, C]
