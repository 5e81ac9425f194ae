"""Only the fit of the benchmark's panel, by pyfixest. Usage: py_fixest.py FILE"""

import sys

import pandas as pd
import pyfixest

table = pd.read_csv(sys.argv[1], engine="pyarrow")
slopes = " + ".join(name for name in table if name.startswith("x"))
pyfixest.feols(f"y ~ {slopes} | worker + firm + year", table, vcov={"CRV1": "firm"}).summary()
