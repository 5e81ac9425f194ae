"""Sources that yield typed batches, and the scan over them."""
