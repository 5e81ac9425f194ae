"""From terms and rows to a design matrix."""
