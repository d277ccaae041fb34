"""A web page's tier, by its venue. The lists are a start that `topics.web.tier_1` to `tier_3` overrule."""

import re
from urllib.parse import urlsplit

from amem.settings.topics import WebSearchSettings

_PRIMARY = """
acm.org aclanthology.org apache.org bmj.com cochranelibrary.com debian.org developer.android.com developer.apple.com
developer.mozilla.org developers.google.com docs.aws.amazon.com docs.docker.com docs.github.com docs.oracle.com
ecma-international.org europa.eu git-scm.com gnu.org go.dev iana.org ieee.org ietf.org iso.org jmlr.org kernel.org
kubernetes.io learn.microsoft.com link.springer.com nature.com nejm.org nodejs.org oecd.org opengroup.org plos.org
pnas.org postgresql.org proceedings.mlr.press proceedings.neurips.cc python.org rfc-editor.org rust-lang.org
science.org sciencedirect.com sqlite.org thelancet.com un.org unicode.org usenix.org w3.org whatwg.org
"""
_SECONDARY = """
apnews.com arstechnica.com arxiv.org bbc.co.uk bbc.com biorxiv.org britannica.com economist.com ft.com infoq.com
lwn.net martinfowler.com medrxiv.org nytimes.com oreilly.com readthedocs.io reuters.com ssrn.com theguardian.com
wikipedia.org
"""
_GOVERNMENT = re.compile(r"\.(?:gov|int|gov\.(?:uk|au|in|sg|br|pl|ie|cn)|gouv\.fr|gc\.ca|go\.(?:jp|kr)|govt\.nz)$")
_UNIVERSITY = re.compile(r"\.(?:edu|(?:edu|ac)\.(?:uk|au|nz|jp|kr|cn|in|at|pl|sg))$")
# An official domain does not vouch for what its visitors post.
_OPEN_TO_ALL = re.compile(r"\.(?:bugs|community|discuss|forums?|issues|lists|lore|mail|users|wiki)\.")


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def web_tier(url: str, settings: WebSearchSettings) -> int:
    host = f".{host_of(url)}"
    chosen = [
        (len(domain), tier)
        for tier, domains in enumerate((settings.tier_1, settings.tier_2, settings.tier_3), 1)
        for domain in domains
        if host.endswith(f".{domain.lower().lstrip('.').removeprefix('www.')}")
    ]
    if chosen:
        return max(chosen)[1]
    if _OPEN_TO_ALL.match(host):
        return 3
    if _GOVERNMENT.search(host) or host.endswith(tuple(f".{domain}" for domain in _PRIMARY.split())):
        return 1
    return 2 if _UNIVERSITY.search(host) or host.endswith(tuple(f".{domain}" for domain in _SECONDARY.split())) else 3
