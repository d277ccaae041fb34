"""Tasks: the questions that amem has for a capable model, and the answers that it keeps."""
