"""Recall: ranked search over the notes."""
