data: ../../../../examples/glass.csv
response: RI
derive:
  vehicle: type == "Veh"
  headlight: type == "Head"
predictors: [Na, Mg, Al, Si, K, Ca, Ba, Fe, vehicle, headlight]
