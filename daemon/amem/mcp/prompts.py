"""Prompts for the flows in which the agent writes and amem verifies."""

from mcp.server import MCPServer

from amem.service.writing_flows import FLOWS, VERIFIED


def write_skill(notes: str) -> str:
    """Write a Claude Code skill from a cluster, a tag, a folder or notes."""
    return (
        f"Write a skill from these notes of mine: {notes}\n\n"
        "1. Call amem_skill_evidence for them (amem_clusters and amem_recall find their names).\n"
        "2. Following its instructions, write one short procedure. Keep every command as it is.\n"
        "3. Call amem_compile_skill with the same targets, your `body`, your `description` and `install: false`.\n"
        "4. Show me the whole skill and what was checked. Do not review it yourself: /amem has a fresh reader do that. "
        f"Installing is my decision.\n\n{VERIFIED}"
    )


def write_synthesis(topic: str) -> str:
    """Sum up what the notes say on a topic, with checked citations. Put several words in quotes, or use /amem-pour."""
    return FLOWS["pour"].text(topic)


def write_findings(sources: str, out: str = "") -> str:
    """Turn three or more notes into a pack of cited findings. Put several words in quotes, or use /amem-aggregate."""
    return FLOWS["aggregate"].text(f"{sources}, into a pack in {out}" if out else sources)


def research_topic(subject: str) -> str:
    """Research a subject into a cited dossier in the vault. Put several words in quotes, or use /amem-research."""
    return FLOWS["research"].text(subject)


def register(server: MCPServer) -> None:
    for prompt in (write_skill, write_synthesis, write_findings, research_topic):
        server.prompt()(prompt)
