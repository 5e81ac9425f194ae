title: DNase by ELISA
data: ../examples/calibration.csv
id: standard
response: sqrt(density)
predictors: ["spline(log(conc), 4)"]
columns:
  conc: {label: DNase concentration, unit: ng/ml}
  density: {label: optical density}
solve:
  for: conc
  rows: # made up, to show the method
    - {id: A, density: 0.302}
    - {id: A, density: 0.311}
    - {id: B, density: 1.152}
    - {id: B, density: 1.178}
    - {id: C, density: 1.840}
document:
  purpose: The concentration of DNase in three samples, read from one run of standards.
  sections: [findings, calibration, data, model, challenges, checks, residuals, decisions, methods]
  signoff: [Analyst, Reviewer]
