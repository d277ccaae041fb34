"""The routes under /v1. Each checks its input, calls one feature and returns the result."""
