"""Chart records to SVG, drawn with matplotlib."""
