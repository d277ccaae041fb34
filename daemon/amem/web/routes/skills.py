"""Clusters, drafts and installed skills. Only `approve` installs a new text, and only with the hash that was shown."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import Field

from amem.skills.commands import actions, correct
from amem.skills.commands.compile import compile_skill
from amem.skills.commands.edit import edit_draft
from amem.skills.commands.installed import History, list_installed, review, skill_history
from amem.skills.commands.revisions import at_revision, revisions
from amem.skills.commands.views import Detail, board, cluster_overview, skill_detail
from amem.skills.find.report import ClusterReport
from amem.skills.results import Board, Changed, Compiled, InstalledSkills
from amem.skills.version import SKILL_FILE
from amem.vault.plain import plain_data
from amem.vault.vault import Vault
from amem.web.context import Context, Fresh, Shared
from amem.web.inputs import Body, Name, note_reference
from amem.web.rendering import Rendered, render
from amem.web.replies import JsonReply, returns

router = APIRouter(tags=["skills"])
Slug = Annotated[
    str, Path(pattern=r"^[A-Za-z0-9_-]+$", max_length=200, description="A skill's slug or a cluster's id.")
]


class DraftRequest(Body):
    targets: Annotated[list[Name], Field(min_length=1, max_length=200)]
    """Notes, or one cluster, folder or `#tag`."""
    recurring: bool = False
    """Take the job as recurring, however few notes describe it."""
    procedure: bool = False
    """Take the notes as a procedure, though amem finds no steps in them."""


class Seen(Body):
    revision: Name | None = None
    """The `revision` that was shown. If it is another now, nothing is done and the answer is 409."""


UNSEEN = Seen()


class NotesRequest(Seen):
    notes: Annotated[list[Name], Field(min_length=1, max_length=200)]


class SplitRequest(NotesRequest):
    name: Name | None = None
    """The name or title of the new suggestion."""


class MergeRequest(Seen):
    other: Name
    """The slug of the suggestion whose notes move."""
    other_revision: Name | None = None


class RenameRequest(Seen):
    name: Name
    """A skill's name, or a title."""


class Approval(Seen):
    hash: Name
    """The `hash` of the draft that the person read."""


class Edit(Approval):
    text: Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
    file: Name = SKILL_FILE
    """Or the name of one of its references."""


class Removal(Seen):
    keep_draft: bool = False
    """Let a draft that was asked for wait again."""


class Restoration(Seen):
    hash: Name
    """That of a version in its history."""


@router.get("/clusters", responses=returns(ClusterReport))
def clusters(
    context: Shared,
    everything: Annotated[bool, Query(alias="all", description="Also the groups that do not qualify.")] = False,
    limit: Annotated[int | None, Query(ge=1, le=100_000)] = None,
    fresh: Fresh = True,
) -> JsonReply:
    """The groups of notes that describe one job, best first."""
    return context.answer(lambda vault: cluster_overview(vault, everything=everything, limit=limit), catch_up=fresh)


@router.get("/suggestions", responses=returns(Board))
def suggestions(context: Shared, fresh: Fresh = True) -> JsonReply:
    """All that Suggestions.md shows: what qualifies, best first, and what nearly does."""
    return context.answer(board, catch_up=fresh)


@router.post("/drafts", responses=returns(Compiled))
def make_draft(context: Shared, body: DraftRequest) -> JsonReply:
    """As `amem compile-skill --draft`. It installs nothing."""

    def draft(vault: Vault) -> Compiled:
        targets = [note_reference(vault, target) for target in body.targets]
        return compile_skill(vault, targets, draft=True, recurring=body.recurring, procedure=body.procedure)

    return context.answer(draft)


@router.get("/skills", responses=returns(InstalledSkills))
def installed_skills(context: Shared, fresh: Fresh = True) -> JsonReply:
    """The installed skills, least used first, and the budget."""
    return context.answer(list_installed, catch_up=fresh)


@router.post("/review", responses=returns(InstalledSkills))
def confirm_review(context: Shared) -> JsonReply:
    """Record that a person has looked over the installed skills, which lets one more past a full budget."""
    return context.answer(review)


@router.get("/skills/{slug}", responses=returns(Detail))
def read_skill(context: Shared, slug: Slug, fresh: Fresh = True) -> JsonReply:
    """A draft or an installed skill: its text, hash, grade, source passages and diff from what is installed."""
    return context.answer(lambda vault: skill_detail(vault, slug), catch_up=fresh)


@router.get("/skills/{slug}/rendered", responses=returns(Rendered))
def render_skill(
    context: Shared,
    slug: Slug,
    installed: Annotated[bool, Query(description="The text in use, not the one that waits.")] = False,
    fresh: Fresh = True,
) -> JsonReply:
    """The same with its Markdown as a tree of elements, step by step, and its part of the link graph."""
    return context.answer(
        lambda vault: render(vault, context.graph, skill_detail(vault, slug, installed=installed)), catch_up=fresh
    )


@router.get("/skills/{slug}/history", responses=returns(History))
def history(context: Shared, slug: Slug, fresh: Fresh = True) -> JsonReply:
    """A skill's earlier versions, and whether the notes still back each step of the installed one."""
    return context.answer(lambda vault: skill_history(vault, slug), catch_up=fresh)


@router.post("/skills/{slug}/approve", responses=returns(Compiled))
def approve(context: Shared, slug: Slug, body: Approval) -> JsonReply:
    """Install a draft that passes the gate. If it has changed since it was read, the answer is 409."""
    return _act(context, slug, body, lambda vault: actions.approve(vault, slug, body.hash))


@router.post("/skills/{slug}/edit", responses=returns(Changed))
def edit(context: Shared, slug: Slug, body: Edit) -> JsonReply:
    """Save the owner's edit of a draft. If it has changed since it was read, the answer is 409."""
    return _act(context, slug, body, lambda vault: edit_draft(vault, slug, body.hash, body.file, body.text))


@router.post("/skills/{slug}/dismiss", responses=returns(Changed))
def dismiss(context: Shared, slug: Slug, body: Seen = UNSEEN) -> JsonReply:
    """Stop suggesting a draft or an update."""
    return _act(context, slug, body, lambda vault: actions.dismiss(vault, slug))


@router.post("/skills/{slug}/undo", responses=returns(Changed))
def undo(context: Shared, slug: Slug, body: Seen = UNSEEN) -> JsonReply:
    """Take back a dismissal or, failing that, the last update or removal."""
    return _act(context, slug, body, lambda vault: actions.undo(vault, slug))


@router.post("/skills/{slug}/remove", responses=returns(Changed))
def remove(context: Shared, slug: Slug, body: Removal | None = None) -> JsonReply:
    """Uninstall a skill that amem made."""
    asked = body or Removal()
    return _act(context, slug, asked, lambda vault: actions.remove(vault, slug, keep_draft=asked.keep_draft))


@router.post("/skills/{slug}/restore", responses=returns(Changed))
def restore(context: Shared, slug: Slug, body: Restoration) -> JsonReply:
    """Install an earlier version again. The one that it replaces is kept."""
    return _act(context, slug, body, lambda vault: actions.restore(vault, slug, body.hash))


@router.post("/skills/{slug}/add", responses=returns(Changed))
def add_notes(context: Shared, slug: Slug, body: NotesRequest) -> JsonReply:
    """Add notes to a suggestion or a skill."""
    return _act(context, slug, body, lambda vault: correct.add_notes(vault, slug, _notes(vault, body)))


@router.post("/skills/{slug}/drop", responses=returns(Changed))
def drop_notes(context: Shared, slug: Slug, body: NotesRequest) -> JsonReply:
    """Take notes out of a suggestion or a skill."""
    return _act(context, slug, body, lambda vault: correct.drop_notes(vault, slug, _notes(vault, body)))


@router.post("/skills/{slug}/split", responses=returns(Changed))
def split(context: Shared, slug: Slug, body: SplitRequest) -> JsonReply:
    """Make some of its notes a suggestion of their own. The answer has the new slug."""
    return _act(context, slug, body, lambda vault: correct.split(vault, slug, _notes(vault, body), body.name))


@router.post("/skills/{slug}/merge", responses=returns(Changed))
def merge(context: Shared, slug: Slug, body: MergeRequest) -> JsonReply:
    """Move all notes of another suggestion into this one."""

    def merge_other(vault: Vault) -> Changed:
        with at_revision(vault, body.other, body.other_revision):
            return correct.merge(vault, slug, body.other)

    return _act(context, slug, body, merge_other)


@router.post("/skills/{slug}/rename", responses=returns(Changed))
def rename(context: Shared, slug: Slug, body: RenameRequest) -> JsonReply:
    """Give it another name or title. The answer has its slug, which may be new."""
    return _act(context, slug, body, lambda vault: correct.rename(vault, slug, body.name))


def _act(context: Context, slug: str, seen: Seen, action: Callable[[Vault], Changed | Compiled]) -> JsonReply:
    """The answer also has the `revision` that the action led to, which its undo can name."""

    def act(vault: Vault) -> dict[str, Any]:
        with at_revision(vault, slug, seen.revision):
            result = action(vault)
            return {**plain_data(result), "revision": next(iter(revisions(vault, result.slug or slug)), None)}

    return context.answer(act)


def _notes(vault: Vault, body: NotesRequest) -> list[str]:
    return [note_reference(vault, note) for note in body.notes]
