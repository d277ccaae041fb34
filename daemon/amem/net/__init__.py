"""All of amem's HTTP requests: one client with its guards and limits, and one retry loop."""
