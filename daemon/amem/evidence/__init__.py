"""Words, passages, secrets and the one verifier."""
