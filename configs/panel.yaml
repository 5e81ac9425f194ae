title: Beer taxes and road deaths
data: ../examples/panel.csv
id: case
response: log(deaths)
predictors: [beertax, unemp, log(income)]
focus: [beertax]
absorb: [state, year]
errors: {cluster: state}
columns:
  deaths: {label: death rate, unit: "deaths per 10,000"}
  beertax: {label: the tax on a case of beer, unit: dollars}
  unemp: {label: unemployment, unit: "%"}
document:
  purpose: Whether road deaths fell in the US states that raised their tax on beer, from 1982 to 1988.
