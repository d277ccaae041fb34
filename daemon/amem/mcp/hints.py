"""What a client may assume of each kind of tool. None deletes or overwrites anything that a person wrote."""

from mcp.types import ToolAnnotations

READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
READS_AND_FETCHES = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=True)
WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
WRITES_AND_FETCHES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
# An approved update replaces the installed skill.
REPLACES = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)
