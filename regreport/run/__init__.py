"""The run itself: from a config to its results, its report and its files. Start with compute.py."""
