"""The gate: what a rule can know of a skill. Its meaning is for a review."""
