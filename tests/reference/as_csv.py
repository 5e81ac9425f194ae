"""Print a Parquet, Excel or Stata file as CSV, for the R scripts. It uses none of regreport's readers."""

import sys
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

path = Path(sys.argv[1])
if path.suffix == ".xlsx":
    table = pd.read_excel(path, engine="openpyxl")
elif path.suffix == ".dta":
    table = pd.read_stata(path)
else:
    table = pq.read_table(path, coerce_int96_timestamp_unit="ms").to_pandas()
table.to_csv(sys.stdout, index=False)
