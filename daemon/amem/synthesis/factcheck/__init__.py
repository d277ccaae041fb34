"""`amem factcheck`: whether what a file cites is still there, in today's sources."""
