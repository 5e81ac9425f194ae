"""Chart records to SVG: the only user of matplotlib."""
