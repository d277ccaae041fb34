"""Skills. An agent may draft one. It is installed only when the user agrees in the client's dialog."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from mcp.server import MCPServer
from mcp.server.elicitation import AcceptedElicitation, ElicitationResult
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.types import CallToolResult
from pydantic import BaseModel, Field

from amem.errors import AmemError
from amem.home.home import claude_path
from amem.mcp.replies import READS, REPLACES, answer, on_vault
from amem.skills.results import Compiled
from amem.text.escaping import visible
from amem.vault.plain import plain_data
from amem.vault.vault import Vault
from vault_schema.skill import parse_skill

if TYPE_CHECKING:
    from amem.skills.commands.views import Detail

Targets = Annotated[
    list[str], Field(min_length=1, description="One cluster's id or slug, one #tag, one folder, or note paths.")
]


class Consent(BaseModel):
    install: bool = Field(default=True, title="Install this skill")


@dataclass(frozen=True)
class Drafted:
    result: Compiled
    text: str = ""
    question: str = ""  # empty if there is nothing to ask the user


def amem_clusters(
    include_rejected: Annotated[bool, Field(description="Also the groups that fail a criterion.")] = False,
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
) -> CallToolResult:
    """List the groups of notes that describe one job, best first. A group qualifies for a skill if it is procedural,
    recurring and self-contained; each check comes with its reason. One that is not `judged` is a guess by rule."""
    from amem.skills.commands.views import cluster_overview

    return answer(lambda vault: cluster_overview(vault, include_rejected, limit))


def amem_skill_evidence(targets: Targets) -> CallToolResult:
    """Get all that you need to write a skill yourself: the rules, amem's outline and the notes with line numbers.
    Hand your text to amem_compile_skill as `body` and `description`."""
    from amem.skills.commands.select import select_notes
    from amem.skills.drafts.compose import writer_evidence

    def gather(vault: Vault) -> Any:
        chosen = select_notes(vault, targets)
        return writer_evidence(vault, chosen.entries, chosen.cluster)

    return answer(gather)


def _draft(
    targets: list[str],
    recurring: bool,
    install: bool,
    project_dir: str,
    body: str | None,
    description: str | None,
    references: dict[str, str] | None,
    procedure: bool,
) -> Drafted:
    from amem.skills.commands.compile import compile_skill
    from amem.skills.commands.views import skill_detail
    from amem.skills.drafts.approve import project_folder

    def compile_draft(vault: Vault) -> Drafted:
        project = project_folder(Path(project_dir) if project_dir else None)
        result = compile_skill(
            vault,
            targets,
            draft=True,
            recurring=recurring,
            procedure=procedure,
            body=body,
            description=description,
            references=references,
        )
        if result.slug is None or result.status == "rejected":
            return Drafted(result)
        detail = skill_detail(vault, result.slug)
        result = replace(result, hash=detail.hash)
        if not install or not detail.grade.passes:
            return Drafted(result, detail.text)
        folder = (Path(project) / ".claude" if project else claude_path()) / "skills"
        parts = [f"{_two_lines(detail)}\nIt goes to {folder} (hash {detail.hash}).", detail.text]
        parts += [f"{name}:\n{text}" for name, text in detail.references.items()]
        return Drafted(result, detail.text, visible("\n\n".join(parts)))

    return on_vault(compile_draft)


def _two_lines(detail: "Detail") -> str:
    """Claude Code shows only two lines of the question and cuts long ones, so the key facts come first."""
    grade, name = detail.grade, parse_skill(detail.text).name
    risk = f"It {'; '.join(grade.hazards)}." if grade.hazards else "No destructive command found."
    return f"{grade.checked.capitalize()}. Install {name}?\n{risk} Read it: amem skills show {detail.slug}"


def _ask_user(drafted: Annotated[Drafted, Resolve(_draft)], context: Context) -> Elicit[Consent] | Consent:
    """If the draft changes before the user answers, the SDK asks again, since the question's text differs."""
    asking = context.client_capabilities and context.client_capabilities.elicitation
    has_forms = asking and (asking.form is not None or asking.url is None)
    return Elicit(drafted.question, Consent) if drafted.question and has_forms else Consent(install=False)


def amem_compile_skill(
    targets: Targets,
    drafted: Annotated[Drafted, Resolve(_draft)],
    consent: Annotated[ElicitationResult[Consent], Resolve(_ask_user)],
    recurring: Annotated[bool, Field(description="Only if the user says that they repeat this job.")] = False,
    install: Annotated[bool, Field(description="Ask the user to install it. False only drafts.")] = True,
    project_dir: Annotated[str, Field(description="Install for this project rather than for the user.")] = "",
    body: Annotated[str | None, Field(description="Your own Markdown body; see amem_skill_evidence.")] = None,
    description: Annotated[str | None, Field(description="With `body`: what it does and when to use it.")] = None,
    references: Annotated[
        dict[str, str] | None, Field(description="With `body`: the files that it links to, by `references/name.md`.")
    ] = None,
    procedure: Annotated[bool, Field(description="Only if the user says that the notes are a procedure.")] = False,
) -> CallToolResult:
    """Make a Claude Code skill from notes that describe one job, and grade it. It is installed only if the user
    agrees when the client asks, and that question may show only two lines. So first call this with `install: false`
    and show the user the whole `text` and what was `checked`. A rejection says which criterion or claim failed."""
    from amem.skills.commands.actions import approve

    def finish(vault: Vault) -> dict[str, Any]:
        result = drafted.result
        if isinstance(consent, AcceptedElicitation) and consent.data.install:
            if not (result.slug and result.hash):
                raise AmemError("There is no draft to install.")
            project = Path(project_dir) if project_dir else None
            result = replace(approve(vault, result.slug, result.hash, project_dir=project), checks=result.checks)
        elif result.status == "draft" and not result.next_step:
            step = f"Only the user installs it: with `amem skills approve {result.slug}`, or in `amem ui`."
            result = replace(result, next_step=step)
        return {**plain_data(result), "text": drafted.text}

    return answer(finish)


def register(server: MCPServer) -> None:
    server.add_tool(amem_clusters, title="List jobs", annotations=READS)
    server.add_tool(amem_skill_evidence, title="Get a skill's evidence", annotations=READS)
    server.add_tool(amem_compile_skill, title="Compile a skill", annotations=REPLACES)
