title: Refractive index of forensic glass
data: ../examples/glass.csv
response: RI
predictors: all
columns:
  RI: {label: refractive index, unit: thousandths}  # above 1.518
  Na: {label: sodium, unit: "%"}
  Mg: {label: magnesium, unit: "%"}
  Al: {label: aluminium, unit: "%"}
  Si: {label: silicon, unit: "%"}
  K: {label: potassium, unit: "%"}
  Ca: {label: calcium, unit: "%"}
  Ba: {label: barium, unit: "%"}
  Fe: {label: iron, unit: "%"}
  type: {label: glass type, reference: WinF}
document:
  purpose: How the refractive index of a glass fragment goes with its oxides, by weight, and its type.
