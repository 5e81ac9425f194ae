"""Fit the hill races, take the suggested transform, and compare the two models' errors."""

from pathlib import Path

import pandas as pd

import regreport

races = pd.read_csv(Path(__file__).with_name("hills.csv"))
config = {"id": "race", "response": "time", "predictors": ["dist", "climb"]}

declared = regreport.analyze(config, data=races)
print(declared.findings[["severity", "message"]].to_string(index=False))

mended = regreport.analyze(config | declared.to_dict()["transforms"]["suggested"], data=races)
print(mended.coefficients)

for result in (declared, mended):
    model = result.to_dict()["model"]
    print(f"{', '.join(model['predictors'])}: leave-one-out error {model['loo_rmse']:.1f} minutes")
