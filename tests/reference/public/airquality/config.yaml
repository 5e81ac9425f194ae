data: data.csv
response: log(Ozone)
predictors: [Solar.R, Wind, Wind^2, Temp, Month, "Temp:Month"]
hypotheses:
  - [Wind = 0, Wind^2 = 0]
predict:
  - {Solar.R: 200, Wind: 8, Temp: 80, Month: Jul}
