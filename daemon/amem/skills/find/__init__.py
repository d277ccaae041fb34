"""Finds the notes that describe one job, and judges whether they would make a skill."""
