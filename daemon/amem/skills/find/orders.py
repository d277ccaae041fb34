"""Whether an English sentence tells its reader to do something. Other languages go by a note's structure alone."""

import re

_VERBS = frozenset(
    """
    access activate add adjust allow analyse analyze append apply approve archive arrange ask assemble assign attach
    audit authenticate automate avoid back backup bake beat begin bind blend block boil book boot break brew bring
    browse brush build bump bundle buy cache calculate calibrate call cancel capture change check chill choose chop
    clean clear click clone close collect combine comment commit compare compile complete compress compute configure
    confirm connect convert cook cool copy count cover crawl create crop cut debug decide decode decrypt define delete
    deploy describe detach detect determine dice disable discard disconnect display dissolve divide double-check
    double-click download draft drag drain draw drill drop dry dump duplicate edit email embed empty enable encode
    encrypt ensure enter erase estimate evaluate exclude execute exit expand export expose extend extract feed fetch
    figure file fill filter find finish fit fix flash flip flush fold follow force fork format forward free fry garnish
    gather generate get give go grab grant grate grease grind handle hang heat hide hit hold host identify ignore
    implement import include increase inflate initialise initialize insert inspect install integrate invite invoke join
    keep kill knead label launch lay leave let lift limit link lint list load locate lock log look loop loosen lower
    make mark measure melt merge migrate minify mix mock modify monitor mount move name navigate notify obtain open
    optimise optimize override pack package paint parse pass paste patch pause pay peel pick pin ping pipe place plan
    plant plug point position post pour preheat prepare press prevent preview print process profile protect provide
    provision proxy prune publish pull purge push put query quit raise re-run read rebase reboot rebuild reconcile
    record recover recreate redirect reduce refresh refrigerate regenerate register reinstall release reload remove
    rename render renew repair repeat replace reply report reproduce request rerun reset resize resolve rest restart
    restore restrict resume retrieve retry return reverse revert review revoke rewrite right-click rinse roast roll
    rotate run sand save scale scan schedule scrape screw scroll scrub seal search season secure select send separate
    serve set setup shake shape share ship show shrink shut sign simmer skim skip slice slide soak sort specify split
    spray spread sprinkle squash squeeze stage start stash steam stir stop store strain stream stretch strip submit swap
    switch sync tag take tap taste tell terminate test tick tie tighten toggle top toss trace track transcribe transfer
    translate trigger trim troubleshoot try tune turn type uncheck uncomment undo uninstall unlock unmount unpack unplug
    unscrew untrack unzip update upgrade upload use validate verify view visit wait warm wash watch water weigh whisk
    wipe wrap write zip
    """.split()
)
_OPENER = (
    r"[\W\d_]*+(?:(?:first|second|third|then|next|now|finally|lastly|afterwards|also|and|or|so|just|simply|please"
    r"|always|never|don['’]t|do not|optionally|alternatively|let['’]s|you (?:should|must|need to))\b[, *_]++){0,3}+"
)
_LEADING_CLAUSE = r"(?:(?:to|if|when|once|after|before|in|on|for|from|with)\b[^,]{1,120}+, )?"
_FIRST_WORDS = re.compile(rf"\W*+{_LEADING_CLAUSE}{_OPENER}([a-z]++(?:-[a-z]++)?)(\W{{0,4}}+)([a-z]*+) ?([a-z]*+)")
# After these, the first word was a noun: "Change is", "Test results are", "Use of".
_AFTER_NOUN = frozenset("is are was were has have had of can will may might should means".split())
_HEAD_CHARS = 200


def is_order(sentence: str) -> bool:
    """True for "Run it", "Then open the file" and "To undo it, press Z"."""
    found = _FIRST_WORDS.match(sentence[:_HEAD_CHARS].lower())
    if not found or found[1] not in _VERBS or sentence.endswith("?"):
        return False
    _, gap, second, third = found.groups()
    is_label = ":" in gap and bool(second)
    return not is_label and second not in _AFTER_NOUN and third not in ("is", "are", "was", "were")
