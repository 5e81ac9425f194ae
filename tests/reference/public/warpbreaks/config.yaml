data: data.csv
response: breaks
predictors: [wool, tension, "wool:tension"]
intercept: false
errors: hc0
predict:
  - {wool: B, tension: M}
