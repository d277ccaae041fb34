"""Words that are no stop words, and still do not tell one subject from another."""

from amem.evidence.words import stem


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


# Words that only join a thing to its value, so that two sentences may differ in them and mean the same.
LINKING = stems(
    """use used using run runs ran running set sets stay remain keep kept last expire allow take hold stand go goes went
    now currently actually officially new current change raise lower increase decrease reduce bump cut move push extend
    shorten postpone reschedule upgrade downgrade update revise schedule plan due happen place configure fix cap pin
    decide agree confirm team total version date correct definitely anymore longer doesn don won cannot exactly
    approximately roughly wa ha forward back"""
)
# Words of a topic that name a kind of answer rather than a subject.
FRAMING = stems(
    """decision decide decided made note overview summary introduction background architecture strategy approach plan
    tip trick practice best setup use using used way thing full picture deep dive everything history status discussion
    happened handle handling choice choose policy"""
)
# Words that tell one note from another no better than stop words do.
GENERIC = FRAMING | stems(
    """make conclusion context detail design work working meeting minutes update example result step option problem
    solution issue question answer idea thought learn know get getting got run running try trying new first next
    final add adding create creating write writing file files code time day week today agenda action item bonus see
    need want like good simple basic reference link source figure figuring look team part version number lot bit
    start one two three project job script tool app application command output following exploring finding highlight
    metadata key point take put"""
)
