title: Pay by sex among a college's faculty
data: ../examples/pay.csv
id: id
response: log(salary)
predictors: [sex, rank, discipline, years_since_phd]
focus: [sex]
errors: hc3
columns:
  salary: {unit: $}
  sex: {reference: Male}
  years_since_phd: {label: years since the PhD}
models:
  Unadjusted: {predictors: [sex]}
  With field: {predictors: [sex, discipline]}
  With field and years: {predictors: [sex, discipline, "spline(years_since_phd, 3)"]}
document:
  purpose: To measure the gap in pay between women and men, before and after field, experience and rank.
  limitations: Rank is itself a decision of the college, so a gap that rank explains may still be unfair.
  signoff: [Analyst, Reviewer]
