data: data.csv
response: Fertility
predictors: all
ridge: {lambda: 3}
