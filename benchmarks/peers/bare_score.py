"""The least that scoring can do: read, multiply, write. Usage: bare_score.py IN.parquet OUT.parquet"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

source = pq.ParquetFile(sys.argv[1])
names = [own.name for own in source.schema_arrow if own.name != "y" and pa.types.is_floating(own.type)]
with pq.ParquetWriter(sys.argv[2], source.schema_arrow.append(pa.field("fit", pa.float64()))) as writer:
    for batch in source.iter_batches():
        fit = np.column_stack([batch[name].to_numpy() for name in names]) @ np.ones(len(names))
        writer.write_batch(batch.append_column("fit", pa.array(fit)))
