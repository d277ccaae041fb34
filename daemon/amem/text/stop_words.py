"""Words that say nothing of a text's subject, folded as `words.fold` does."""

_ENGLISH = """
a about above after again against all almost along already also although always am among an and another any anyone
anything are aren around as at be became because become been before being below between both but by can cannot could
couldn d did didn do does doesn doing don done down during e each either else enough etc even ever every few for from
further g had hadn has hasn have haven having he her here hers herself him himself his how however i if in into is isn
it its itself just least less ll m many may me might more most much must my myself neither no nor not now of off often
on once one only onto or other others otherwise our ours ourselves out over own per perhaps quite rather re really s
same shall she should shouldn since so some someone something still such t than that the their theirs them themselves
then there therefore these they this those though through thus to together too toward towards under until up upon us ve
very via was wasn we well were weren what whatever when whenever where whereas whether which while who whom whose why
will with within without won would wouldn yet you your yours yourself
"""
_OTHER_LANGUAGES = """
au avec ce ces cette dans de des donc elle en est et etre il ils je la le les leur mais ne nous ou pas pourquoi quand
que quel quelle quels qui quoi sont sur un une vous aber auch auf aus bei das dem der ein eine einen fur ich ist nicht
oder sich sie sind und von warum wie wird zu como cual el las los por una czy dla jak jaki jest na nie oraz ze
的 了 是 在 和 与 我们 你们 可以 一个 这个 那个 如果 因为 所以 但是 然后 以及 或者 如何 怎么 什么 就是 进行 这样 的是
"""
STOP_WORDS = frozenset((_ENGLISH + _OTHER_LANGUAGES).split())
# Stop words of other languages that are also English words or commands: they count unless the text is in that language.
FOREIGN_STOP_WORDS = frozenset(_OTHER_LANGUAGES.split())
AMBIGUOUS_STOP_WORDS = frozenset(
    {"ale", "aux", "comment", "con", "del", "den", "die", "du", "es", "mes", "mit", "mon", "par", "para", "pour", "se"}
)
