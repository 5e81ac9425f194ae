"""Numbers to findings, advice, gates and the verdict. Nothing here is worded."""
