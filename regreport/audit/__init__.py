"""Run folders, manifests and their verification."""
