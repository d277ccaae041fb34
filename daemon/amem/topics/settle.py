"""The last writes of any step that adds or removes findings: checkboxes from disk, then the manifest."""

from typing import Any

from amem.errors import Conflict
from amem.topics.folder import Topic
from amem.topics.plan import ResearchPlan, make_plan
from vault_schema.topic_outline import parse_outline, set_boxes

CLOSED = ("synthesised", "complete")
_ATTEMPTS = 3


def settle(topic: Topic, depth: int, **changes: Any) -> ResearchPlan:
    """Leaves the set `researching`. Hold the home's lock."""
    for attempt in range(1, _ATTEMPTS + 1):
        before = topic.outline_text()
        plan = make_plan(topic, depth, parse_outline(before))
        try:
            topic.replace("outline.md", before, set_boxes(before, {item.line: item.complete for item in plan.items}))
            break
        except Conflict:  # its owner saved it just now
            if attempt == _ATTEMPTS:
                raise
    topic.update_manifest(status="researching", **topic.counts(), **changes)
    return plan
