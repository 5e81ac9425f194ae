title: Four predictors that nearly sum to ten
data: ../examples/webster.csv
response: y
predictors: all
document:
  purpose: Webster, Gunst and Mason's constructed case of collinearity that no pair of columns shows.
