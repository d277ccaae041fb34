"""Topic research, run by amem or written by the agent."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.types import CallToolResult
from pydantic import BaseModel, Field

from amem.errors import AmemError
from amem.mcp.replies import WRITES_AND_FETCHES, answer
from amem.vault.plain import plain_data
from amem.vault.vault import Vault

_COMMAND = re.compile(r"([Rr]un )?`amem topic (\w+)[^`]*`")
_DOCUMENTS = {"outline": "outline", "conduct": "finding", "synthesise": "synthesis"}
TopicName = Annotated[str, Field(description="The subject for `brief`; otherwise the topic's slug.")]


class WrittenQuote(BaseModel):
    source: str = Field(description="The id of an item of evidence, such as S1, or the path of a note.")
    quote: str = Field(description="Its exact words.")


class WrittenClaim(BaseModel):
    text: str
    quotes: list[WrittenQuote]
    heading: str = Field(default="", description="In a synthesis: the theme that it stands under.")
    columns: str = Field(default="", description="In a synthesis: makes `text` a row under this header, as `A | B`.")


class WrittenFocusArea(BaseModel):
    question: str
    profiles: list[str]


def _as_tool_calls(advice: str, agent_writes: bool) -> str:
    """The core words its next steps for the command line."""

    def call(found: re.Match[str]) -> str:
        verb = "Call" if found[1] == "Run " else "call"
        if agent_writes and found[2] in _DOCUMENTS:
            return f"{verb} amem_topic_write with `document: {_DOCUMENTS[found[2]]}`"
        return f"{verb} amem_topic with `action: {found[2]}`"

    return _COMMAND.sub(call, advice).replace("--question", "`questions`")


def _answer(action: Callable[[Vault], Any], *, agent_writes: bool = True) -> CallToolResult:
    def run(vault: Vault) -> dict[str, Any]:
        try:
            result: dict[str, Any] = plain_data(action(vault))
        except AmemError as error:
            raise AmemError(error.cause, _as_tool_calls(error.advice, agent_writes)) from None
        if "next_step" in result:
            result["next_step"] = _as_tool_calls(result["next_step"], agent_writes)
        return result

    return answer(run)


def amem_topic(
    action: Literal["list", "brief", "outline", "conduct", "synthesise", "finalise", "outstanding"],
    topic: TopicName = "",
    questions: Annotated[tuple[str, ...], Field(description="For `brief` and `outline`.")] = (),
    profiles: Annotated[tuple[str, ...], Field(description="For `brief`: web, arxiv, openalex or vault.")] = (),
    motivation: Annotated[str, Field(description="For `brief`: the decision that it informs.")] = "",
    scope: Annotated[str, Field(description="For `brief`: what is in and out of scope.")] = "",
    success: Annotated[str, Field(description="For `brief`: what a satisfying dossier looks like.")] = "",
    breadth: Annotated[int | None, Field(description="For `outline`: the most focus areas in a round.")] = None,
    depth: Annotated[int | None, Field(description="For `conduct`: levels of follow-up questions.")] = None,
) -> CallToolResult:
    """Research a subject into a set of cited documents in the vault, in the order brief, outline, conduct, synthesise,
    finalise. `conduct` searches the chosen services and may take minutes. To write the prose yourself, use
    amem_topic_write in place of outline, conduct or synthesise."""
    from amem.topics.brief import brief
    from amem.topics.conduct import conduct
    from amem.topics.outline import outline
    from amem.topics.outstanding import list_topics, outstanding
    from amem.topics.synthesis import finalise, synthesise

    actions = {
        "list": lambda vault: {"topics": list_topics(vault)},
        "brief": lambda vault: brief(
            vault, topic, questions=questions, profiles=profiles, motivation=motivation, scope=scope, success=success
        ),
        "outline": lambda vault: outline(vault, topic, breadth=breadth, questions=questions),
        "conduct": lambda vault: conduct(vault, topic, depth=depth),
        "synthesise": lambda vault: synthesise(vault, topic),
        "finalise": lambda vault: finalise(vault, topic),
        "outstanding": lambda vault: outstanding(vault, topic, depth=depth),
    }
    return _answer(actions[action], agent_writes=action not in _DOCUMENTS)


def amem_topic_write(
    topic: Annotated[str, Field(description="The topic's slug.")],
    document: Literal["outline", "finding", "synthesis"],
    focus_areas: Annotated[list[WrittenFocusArea] | None, Field(description="Hands in the outline.")] = None,
    claims: Annotated[list[WrittenClaim] | None, Field(description="Hands in a finding or the synthesis.")] = None,
    spawn: Annotated[str | None, Field(description="Which finding, as its assignment names it.")] = None,
    overview: Annotated[tuple[WrittenClaim, ...], Field(description="The synthesis's opening claims.")] = (),
    open_questions: Annotated[tuple[str, ...], Field(description="Open threads, or follow-ups if invited.")] = (),
    depth: int | None = None,
) -> CallToolResult:
    """Write a topic's document yourself. Without `focus_areas` or `claims` you get the assignment and its evidence.
    With them, amem checks every quote against the stored source and writes the document, or says which claim failed."""
    from amem.topics import agent
    from amem.topics.outline import Proposal, outline

    def write(vault: Vault) -> Any:
        if document == "outline":
            if focus_areas is None:
                return agent.assign_outline(vault, topic)
            return outline(vault, topic, proposals=[Proposal(area.question, area.profiles) for area in focus_areas])
        if claims is None:
            is_finding = document == "finding"
            return (
                agent.assign_finding(vault, topic, spawn, depth=depth)
                if is_finding
                else agent.assign_synthesis(vault, topic)
            )
        opening, body = ([claim.model_dump() for claim in part] for part in (overview, claims))
        if document == "synthesis":
            return agent.hand_in_synthesis(vault, topic, opening, body, open_questions)
        if spawn is None:
            raise AmemError("A finding needs `spawn`.", "Give the one from its assignment.")
        return agent.hand_in_finding(vault, topic, spawn, body, open_questions)

    return _answer(write)


def register(server: MCPServer) -> None:
    server.add_tool(amem_topic, title="Research a topic", annotations=WRITES_AND_FETCHES)
    server.add_tool(amem_topic_write, title="Write a topic's document", annotations=WRITES_AND_FETCHES)
