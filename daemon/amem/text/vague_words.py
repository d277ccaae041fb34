"""Words that are no stop words, and still do not tell one subject from another."""

from amem.text.words import stem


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


# Everyday English verbs and modifiers. In a vault they may be as rare as a name, yet they are seldom the subject.
EVERYDAY = stems(
    """accept achieve actually add adjust allow appear apply ask avoid awake bad begin best better big bigger break
    bring broke broken carry cause change cheap check choose clean clear close come common compare complain
    consider contain continue correct create cut daily deal decide decrease describe determine difference
    different difficult disappear discover drop easier easily easy end enlarge ensure entire exactly exist expect
    explain fail fall fast faster feel figure fill find finish fix follow force forget free full gather get give
    go good grab great grow handle happen hard help hide high hit hog hold huge improve include increase keep kick
    kind know large larger last lay learn leave let like little long look lose lost lot low make manage mean miss
    monthly move near need new newer nice normal obtain offer old older open pick possible prefer prepare prevent
    problem proper properly protect provide put quick quickly raise reach real receive recent recommend reduce
    remember remove repair require rid right run safe safely say see seem send several show shrink simple simply
    single slow slower slowly small smaller solve specific speed start stay stop stuck suddenly suggest take talk
    tell thing think tiny touch try turn understand undo use useful usual wait want way weekly whole work worse
    wrong yearly"""
)
