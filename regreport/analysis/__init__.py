"""From a config and its data to results and a document. Start with steps.py."""
