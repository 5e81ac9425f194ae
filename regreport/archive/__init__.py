"""Run folders on disk: their manifests and approvals, the baseline among them, and their index."""
