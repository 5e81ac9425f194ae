title: House prices in Ames, Iowa
data: ../examples/houses.csv
id: parcel
where: sale == "Normal"
goal: predict
response: log(price)
predictors: [log(area), log(lot), quality, condition, built, basement, cars, garage, fireplaces, building, neighbourhood]
holdout: sold == 2010
breakdown: [building, neighbourhood]
columns:
  price: {unit: $}
  area: {label: living area, unit: sq ft}
  basement: {unit: sq ft, fill: 0}
  garage: {fill: none, min_rows: 10}
  neighbourhood: {min_rows: 15}
gates:
  require:
    - holdout_median_ratio >= 0.95 and holdout_median_ratio <= 1.05
    - holdout_mape <= 0.1
document:
  purpose: To value houses for ordinary sales. It is fitted to 2006 to 2009, and tested on the sales of 2010.
  signoff: [Modeller, Validator]
