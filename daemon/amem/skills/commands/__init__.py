"""What the CLI, MCP and HTTP ask of skills."""
