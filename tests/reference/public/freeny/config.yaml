data: data.csv
response: revenue
predictors: [price, income, potential]
time: quarter
errors: {hac: 3}
