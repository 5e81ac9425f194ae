data: ../../../../examples/hills.csv
id: race
response: time
predictors: [dist, climb]
confidence: 0.9
hypotheses: [dist > 5]
predict:
  - {dist: 7, climb: 1800}
  - {dist: 23, climb: 6000}
