"""What a reviewer does with a finished run: verify it, compare it, approve it."""
