"""Cited digests: pour, aggregate and factcheck."""
