"""The text that the skill commands print."""

from typing import TYPE_CHECKING

from amem.cli.output import plural
from amem.skills.results import Board, Compiled, Grade, InstalledSkill, InstalledSkills, SkillBudget, Suggestion
from amem.tasks.task import HOW_TO_RUN

if TYPE_CHECKING:
    from amem.skills.commands.views import Detail

_OUTCOMES = {"installed": "Installed", "updated": "Updated", "unchanged": "Already installed", "draft": "Draft of"}


def compiled(result: Compiled) -> str:
    reasons = [f"  - {reason}" for reason in result.reasons if reason != result.refusal]
    if result.status == "rejected":
        return "\n".join(["Rejected:" if reasons else "Rejected.", *reasons])
    lines = [
        f"{_OUTCOMES[result.status]} {result.slug}, grade {result.score:.2f} ({result.checked}): {result.path}",
        *reasons,
    ]
    if result.status == "draft" and not result.refusal:
        lines.append(f"Read it, then: amem skills approve {result.slug} --hash {result.hash}")
    return "\n".join(lines)


def listing(board: Board, installed: InstalledSkills) -> str:
    waiting = [_suggestion_row(s) for s in board.suggestions if s.state not in ("installed", "dismissed")]
    lines = ["Waiting for you, best first:", *_table(waiting)] if waiting else ["No draft waits for you."]
    if not waiting and (board.near_misses or board.how_tos):
        lines.append("Suggestions.md shows what nearly qualifies, and the best single how-tos.")
    if installed.skills:
        lines += ["", "Installed:", *_table([_installed_row(skill) for skill in installed.skills])]
    if board.covered:
        lines += ["", "Covered by a skill that you have:", *_table([[job.title, job.skill] for job in board.covered])]
    if board.open_tasks:
        lines += ["", "Tasks are open for a model; see `amem tasks list`."]
    if board.dismissed:
        lines += ["", f"Dismissed: {', '.join(board.dismissed)}"]
    return "\n".join([*lines, "", _budget(installed.budget)])


def review(installed: InstalledSkills) -> str:
    lines = ["Least used first:", *_table([_installed_row(s) for s in installed.skills])] if installed.skills else []
    lines.append(_budget(installed.budget))
    if any(skill.uses is None for skill in installed.skills):
        lines.append("Unknown means that nothing was counting; `amem skills hook --install` starts a count.")
    if installed.skills:
        lines.append("`amem skills remove NAME` makes room. After this review, one more skill may pass the budget.")
    return "\n".join(lines)


def whole_text(detail: "Detail") -> str:
    return "\n".join([detail.text, *(f"==> {name} <==\n{text}" for name, text in detail.references.items())])


def changes(detail: "Detail") -> str:
    if not detail.installed:
        return f"It is not installed, so all of it is new.\n\n{whole_text(detail)}"
    return f"{detail.diff}\n" if detail.diff else "The draft and the installed skill are the same.\n"


def grade(mark: Grade) -> str:
    summary = f"Grade {mark.score:.2f}, which {'passes' if mark.passes else 'does not pass'}: {mark.checked}"
    hazards = (f"It {hazard}." for hazard in mark.hazards)
    return "\n".join([summary, *(f"  - {reason}" for reason in (*mark.reasons, *hazards))])


def verdict(detail: "Detail") -> str:
    lines = [
        f"{detail.path}: {detail.state.replace('_', ' ')}{', edited' if detail.edited else ''}",
        grade(detail.grade),
    ]
    if detail.grade.writing == "outline":
        lines.append(f"This is an outline, copied from the notes. To have it written: {HOW_TO_RUN}")
    if detail.yours:
        lines += ["Yours, and not checked against the notes:", *(f"  {line}" for line in detail.yours)]
    if detail.omissions:
        lines += ["Not taken from the notes:", *(f"  - {omission}" for omission in detail.omissions)]
    if detail.refusal:
        lines.append(f"Last refusal: {detail.refusal}")
    if (detail.state != "installed" or detail.diff) and detail.path not in detail.installed and detail.grade.passes:
        lines.append(f"To install this text: amem skills approve {detail.slug} --hash {detail.hash}")
    return "\n".join(lines)


def _suggestion_row(suggestion: Suggestion) -> list[str]:
    mark = suggestion.grade
    is_users_text = suggestion.edited and suggestion.draft != suggestion.new_version
    return [
        suggestion.slug,
        suggestion.state.replace("_", " ") + (", edited" if is_users_text else ""),
        f"{mark.checked}{'' if mark.passes else ' (fails)'}" if mark else "",
        plural(len(suggestion.notes), "note"),
        suggestion.title + (" (not judged)" if suggestion.is_a_guess else ""),
    ]


def _installed_row(skill: InstalledSkill) -> list[str]:
    remarks = []
    if skill.update_waiting:
        remarks.append("update waiting")
    if skill.edited:
        remarks.append("edited")
    if skill.project:
        remarks.append(f"in {skill.project}")
    return [
        skill.name,
        "uses unknown" if skill.uses is None else plural(skill.uses, "use"),
        f"last {skill.last_used[:10]}" if skill.last_used else "",
        ", ".join(remarks),
    ]


def _budget(budget: SkillBudget) -> str:
    return (
        f"Budget: {budget.skills} of {plural(budget.max_skills, 'skill')} from amem; "
        f"{budget.description_chars:,} of {budget.max_description_chars:,} characters of description in all."
    )


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
