"""The least that any script could do: read the table, and solve. Usage: bare_lstsq.py DATA.csv"""

import sys

import numpy as np
import pandas as pd

table = pd.read_csv(sys.argv[1]).select_dtypes("number")
print(np.linalg.lstsq(table.drop(columns="y").assign(one=1.0), table["y"])[0])
