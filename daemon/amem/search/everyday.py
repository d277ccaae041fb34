"""Everyday English verbs and modifiers. In a vault they may be as rare as a name, yet they are seldom the subject."""

from functools import cache

from amem.evidence.words import stem

_WORDS = """
accept achieve actually add adjust allow appear apply ask avoid awake bad begin best better big bigger break bring broke
broken carry cause change cheap check choose clean clear close come common compare complain consider contain continue
correct create cut daily deal decide decrease describe determine difference different difficult disappear discover drop
easier easily easy end enlarge ensure entire exactly exist expect explain fail fall fast faster feel figure fill find
finish fix follow force forget free full gather get give go good grab great grow handle happen hard help hide high hit
hog hold huge improve include increase keep kick kind know large larger last lay learn leave let like little long look
lose lost lot low make manage mean miss monthly move near need new newer nice normal obtain offer old older open pick
possible prefer prepare prevent problem proper properly protect provide put quick quickly raise reach real receive
recent recommend reduce remember remove repair require rid right run safe safely say see seem send several show shrink
simple simply single slow slower slowly small smaller solve specific speed start stay stop stuck suddenly suggest take
talk tell thing think tiny touch try turn understand undo use useful usual wait want way weekly whole work worse wrong
yearly
"""


@cache
def everyday_stems() -> frozenset[str]:
    return frozenset(map(stem, _WORDS.split()))
