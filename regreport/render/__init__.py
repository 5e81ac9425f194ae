"""A report to files. Nothing here computes a statistic or knows a diagnostic by name."""
