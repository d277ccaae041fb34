"""The annotations that tell a client what a tool may do. No tool destroys what a person wrote."""

from mcp.types import ToolAnnotations

READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
READS_AND_FETCHES = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=True)
WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
WRITES_AND_FETCHES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
# An approved update replaces the installed skill.
REPLACES = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)
