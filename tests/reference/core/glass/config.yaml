data: ../../../../examples/glass.csv
response: RI
predictors: all
columns:
  type: {reference: WinF}
