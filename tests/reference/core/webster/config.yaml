data: ../../../../examples/webster.csv
response: y
predictors: all
ridge: {lambda: 0.5}
