title: A response that needs its square root
data: ../examples/inverse_response.csv
response: Y1
predictors: [A, B, C]
columns:
  A: {label: input A}
  B: {label: input B}
  C: {label: input C}
document:
  purpose: Simulated rows whose response is the square of a linear signal, plus noise.
