"""How much a user would want a skill, from 0 to 1."""

import math
from collections import Counter
from collections.abc import Sequence

from amem.skills.find.member import Member
from amem.skills.find.profile import Facts
from amem.skills.find.records import Verdict
from amem.skills.find.similarity import agreement, common_ground
from amem.skills.find.vectors import SAME


def cluster_score(distinct: Sequence[Member], verdict: Verdict, queries: int) -> float:
    """`distinct` has one note of each origin."""
    vectors = [member.vector for member in distinct]
    if len(vectors) > 1:
        focus = 0.5 * min(1, common_ground(vectors) / (0.2 * SAME)) + 0.25 * min(2, sum(agreement(vectors)))
        # The surest sign of one job is that every title has the same two words; one at least should be in all.
        titles = Counter(term for vector in vectors for term in {*vector.title, *vector.tools})
        counts = [count for _, count in titles.most_common(2)]
        focus *= sum(counts) / (2 * len(vectors)) * (1 if len(vectors) in counts else 0.7)
    else:
        focus = 0.7
    is_wanted = any(member.facts.is_marked for member in distinct)
    demand = 1 if is_wanted else min(1, math.log(len(distinct) + queries, 6))
    substance = sum(how_to_score(member.facts) for member in distinct) / len(distinct)
    score = (0.55 * focus + 0.2 * demand + 0.25 * substance) * 0.6 ** len(verdict.failures)
    return round(0.5 + score / 2 if is_wanted and verdict.qualifies else score, 4)


def how_to_score(facts: Facts) -> float:
    """Several steps, real commands, a title that names the job and little else to read."""
    if not facts.is_how_to:
        return 0
    density = min(1, 400 * facts.steps / max(facts.chars, 1))
    size = min(1, facts.steps / 6) * min(1, 25 / facts.steps)
    return round(0.35 * size + 0.25 * min(1, facts.commands / 5) + 0.2 * density + 0.2 * facts.names_job, 4)
