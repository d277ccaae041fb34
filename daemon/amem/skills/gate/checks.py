"""What a rule can check of a text beside its notes: its form, its citations, its code, and what it leaves out."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from amem.evidence.verify import check_citation
from amem.skills.find.programs import EVERYDAY
from amem.skills.find.steps import find_steps
from amem.skills.gate.grounds import Grounds
from amem.skills.gate.hazards import is_caution
from amem.skills.gate.sources import CleanNote, find_note
from amem.text.document import Citation
from amem.text.escaping import inert
from amem.text.passages import sentences
from amem.text.secrets import redact
from vault_schema.fences import is_run, is_widget, safe_label
from vault_schema.markdown import Block, parse_blocks, plain_text, without_code_spans
from vault_schema.skill import MAX_BODY_LINES, SkillDocument, parse_skill, without_citations
from vault_schema.text import squeeze

_MARKUP = re.compile(r"<(?!https?://)[A-Za-z!/]|!\[|%%")
_NEAR_LINES = 6


def is_live(block: Block) -> bool:
    """True for code that a plugin would run when the draft is opened in Obsidian."""
    return is_widget(block.language) or is_run(block.text)


def form_faults(document: SkillDocument, references: Mapping[str, str], notes: Sequence[CleanNote]) -> list[str]:
    faults = [] if document.steps else ["there are no numbered steps"]
    for step in document.steps:
        if not step.citations:
            faults.append(f"step {step.number} has no `Source: [[note]] L1-2` line")
        for target, first, last in step.citations:
            if not (note := find_note(notes, target)):
                faults.append(f"step {step.number} cites [[{target}]], which is not one of its notes")
            elif fault := check_citation(note.source, Citation(note.path, first, last)):
                faults.append(f"step {step.number}: " + (fault if first else f"[[{target}]] needs its lines"))
    linked = set(re.findall(r"\]\((references/[^()\s]+)\)", document.body))
    faults += (f"it links to {path}, which is missing" for path in sorted(linked - references.keys()))
    if document.body.count("\n") > MAX_BODY_LINES:
        faults.append(f"the body is over {MAX_BODY_LINES} lines; move long material to references/")
    return list(dict.fromkeys(map(redact, faults)))


def markup_faults(markdown: str) -> Iterator[str]:
    """A draft is a note in the vault, so a writer's text must be inert there."""
    for block in parse_blocks(without_citations(markdown)):
        start = redact(squeeze(block.text))[:60]
        if block.kind == "code":
            if is_live(block):
                yield f"Obsidian would run the block that starts “{start}”"
            elif block.language and not safe_label(block.language):
                yield f"a plugin may run the language of the block that starts “{start}”; leave the language out"
        elif inert(block.text) != block.text:
            yield f"Obsidian would run part of “{start}”"
        elif _MARKUP.search(without_code_spans(block.text)):
            yield f"“{start}” holds HTML, an embed or a comment; put placeholders in code spans"


def unbacked(
    document: SkillDocument,
    references: Mapping[str, str],
    notes: Sequence[CleanNote],
    yours: Collection[str] = (),
    *,
    prose: bool = True,
) -> list[str]:
    """With `prose`, also the code spans, URLs and numbers outside code blocks."""
    grounds = Grounds(notes, yours)
    failures = grounds.failures(document.instructions, document.inputs, prose=prose)
    if prose and not any(line.startswith("description:") for line in yours):
        failures += (f"the description: {failure}" for failure in grounds.prose_failures(document.description, {}))
    for path, content in references.items():
        text = parse_skill(content, is_reference=True).instructions
        failures += (f"{path}: {failure}" for failure in grounds.failures(text, document.inputs, prose=prose))
    return failures


def shared_actions(notes: Sequence[CleanNote]) -> list[str]:
    """What more than half of the notes run, such as `git bisect`."""
    runs = [{c.action for s in find_steps(n.blocks) if (c := s.command) and c.program not in EVERYDAY} for n in notes]
    return sorted(a for a in set().union(*runs) if a and 2 * sum(a in run for run in runs) > len(notes))


def dropped_warnings(document: SkillDocument, everything: str, notes: Sequence[CleanNote]) -> Iterator[str]:
    """Warnings in or beside cited lines, where no step that cites them warns of anything."""
    everything = squeeze(everything)
    for note in notes:
        cited = [
            (c.first_line - _NEAR_LINES, c.last_line + _NEAR_LINES, any(map(is_caution, step.text.split("\n"))))
            for step in document.steps
            for c in step.citations
            if find_note(notes, c.target) is note
        ]
        for sentence in sentences(note.blocks) if cited else ():
            near = [warns for first, last, warns in cited if first <= sentence.first_line <= last]
            if near and not any(near) and is_caution(text := plain_text(sentence.text)) and text not in everything:
                yield f"the warning at {note.path}:{sentence.first_line} may have been dropped: “{text[:120]}”"
