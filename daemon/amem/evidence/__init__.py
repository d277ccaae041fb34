"""Claims, and the one verifier."""
