data: data.csv
response: Volume
predictors: [Girth, Height]
weights: 1 / Girth
errors: hc2
