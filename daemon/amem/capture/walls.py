"""Pages that stand in for the one that was asked for: logins, paywalls, checks for bots and empty shells."""

import re
from typing import Any

from amem.text.words import words
from vault_schema.markdown import parse_blocks, plain_text

_FEWEST_WORDS = 12
_FEWEST_WORDS_WITH_CODE = 3
# A page that says more than this is an article, even if it also asks for a login.
_WALL_WORDS = 150
_WALLS = {
    "asks for a login or a subscription": re.compile(
        r"(?:sign|log) ?in(?: or [a-z ]{1,20})? to (?:continue|view|read|see|access|keep|your account)"
        r"|(?:must|need to) (?:be )?(?:sign|log)(?:g?ed)? ?in(?: to\b| first| before| or\b|[.!]|$)"
        r"|(?:subscribe|register|sign up) to (?:continue|read|keep|unlock)"
        r"|(?:subscribers|members)[ -]only|for (?:paid |paying )?(?:subscribers|members)|already a subscriber"
        r"|login required|^(?:please )?(?:sign|log) ?in$|connectez-vous|réservée? aux abonnés"
        r"|bitte (?:melden sie sich an|anmelden)|^(?:zaloguj się|se connecter|anmelden|iniciar sesión|登录|로그인)$"
        r"|inicia sesión para|dla zalogowanych|请先?登录|登录后(?:查看|继续|阅读)|로그인이 필요|ログインしてください",
        re.I | re.M,
    ),
    "shows its text only to a browser": re.compile(
        r"(?:please|need to|must) enable javascript|enable javascript(?: and cookies)?(?: to\b|[.!]|$)"
        r"|javascript is (?:required|disabled)|requires javascript|checking your browser"
        r"|verify(?:ing)? (?:that )?you are (?:a )?human|are you a robot|you(?:'re| are) not a (?:ro)?bot"
        r"|^just a moment|^access denied|you have been blocked|unusual traffic from your",
        re.I | re.M,
    ),
    "asks for consent to cookies first": re.compile(r"\A(?:before you continue|we value your privacy)", re.I),
    "says that the page does not exist": re.compile(r"\A(?:404\b|(?:page )?not found$)", re.I | re.M),
}


def wants_password(document: Any) -> bool:
    """A login box beside an article, as in a site's header, does not count."""
    inside = "(//article|//main)" if document.xpath("//article//h1|//main//h1") else ""
    return bool(document.xpath(f"{inside}//input[translate(@type, 'PASWORD', 'pasword') = 'password']"))


def why_no_content(title: str, markdown: str, has_login: bool, notice: str) -> str | None:
    """Why the page is a wall or empty, if it is. `notice` is the text of its `noscript` elements."""
    blocks = parse_blocks(markdown[:20_000])
    said = "\n".join([title, *(plain_text(block.text) for block in blocks)])
    count = len(words(said)) - len(words(title))
    has_steps = sum(block.kind == "item" and block.ordered for block in blocks) > 2
    if count >= _WALL_WORDS or has_steps or any(block.kind == "code" for block in blocks):
        return None
    if has_login and count < _WALL_WORDS // 2:
        return "asks for a login"
    is_empty = count < (_FEWEST_WORDS_WITH_CODE if "`" in markdown.replace("\\`", "") else _FEWEST_WORDS)
    said += f"\n{notice}" if is_empty else ""
    causes = (cause for cause, wording in _WALLS.items() if wording.search(said))
    return next(causes, "has no text worth a note" if is_empty else None)
