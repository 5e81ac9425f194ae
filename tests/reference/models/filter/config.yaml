data: ../../../../examples/hills.csv
id: race
response: time
predictors: [dist, climb]
where: dist < 25
exclude:
  - {id: Knock Hill, reason: Recorded one hour too slow}
