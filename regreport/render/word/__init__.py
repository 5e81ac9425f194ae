"""The report as a Word file, made of styles and fields so that it can be edited into another document."""
