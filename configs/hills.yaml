title: Scottish hill races
data: ../examples/hills.csv
id: race
response: time
predictors: [dist, climb]
columns:
  time: {label: record time, unit: minutes}
  dist: {label: distance, unit: miles, sign: positive}
  climb: {unit: feet, sign: positive}
hypotheses: [dist > 5]
predict:
  - {dist: 7, climb: 1800}
  - {dist: 23, climb: 6000}
document:
  purpose: How the 1984 record time of a race goes with its distance and its climb.
  signoff: [Author, Reviewer]
