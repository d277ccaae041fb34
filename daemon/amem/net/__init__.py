"""Bounded, guarded HTTP fetching."""
