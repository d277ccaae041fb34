"""One check for anything that cites notes: a skill, a pack, a pour or a research.md."""

from typing import NamedTuple

from amem.distill.projects import remembered_research
from amem.skills.commands.audit import Audit, audit_skill, audit_text, find_skill
from amem.synthesis.factcheck.run import Factcheck, factcheck_file, factcheck_text
from amem.vault.vault import Vault


class FactcheckReport(NamedTuple):
    result: Audit | Factcheck
    text: str


def factcheck(vault: Vault, target: str, *, check_urls: bool, typed_by_user: bool) -> FactcheckReport:
    if find_skill(vault, target):
        audit = audit_skill(vault, target, check_urls=check_urls)
        return FactcheckReport(audit, audit_text(audit))
    checked = factcheck_file(vault, target, typed_by_user=typed_by_user, find_research=remembered_research)
    return FactcheckReport(checked, factcheck_text(checked))
