"""Topic research, from brief to synthesis."""
