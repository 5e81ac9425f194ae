title: A response that needs its logarithm
data: ../examples/inverse_response.csv
response: Y2
predictors: [A, B, C]
columns:
  A: {label: input A}
  B: {label: input B}
  C: {label: input C}
document:
  purpose: Simulated rows whose response is the exponential of a linear signal, plus noise.
