"""Where a note came from, so that copies of one page count once."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from vault_schema.properties import find_properties
from vault_schema.yaml_text import as_list

_URL_KEYS = (
    "source",
    "url",
    "source_url",
    "link",
    "original_url",
    "original",
    "canonical_url",
    "origin",
    "uri",
    "来源",
)
_URL = re.compile(r"https?://(?:[^\s<>\"'`()\[\]]|\([^\s()]*+\))++", re.I)
# Readwise and hand-made clippings name the page in a line near the top.
_URL_LINE = re.compile(
    r"^[-*> ]{0,4}\**(?:url|source(?: url)?|original|clipped from|来源|原文(?:链接|地址)?)\**[:：]+\** *(.+)",
    re.I | re.M,
)
_HEAD_CHARS = 2000
# Names that mean something else on other sites.
_SITE_TRACKING = {
    "x.com": ("s", "t"),
    "twitter.com": ("s", "t"),
    "substack.com": ("r", "s"),
    "medium.com": ("sk", "gi"),
    "linkedin.com": ("rcm", "lipi"),
    "mp.weixin.qq.com": ("chksm", "scene", "srcid", "mpshare"),
}
# What mailers, advertisers and share buttons add to an address.
_TRACKING = re.compile(
    r"(?:utm|itm|mtm|pk|hsa|oly|vero|ga|at)_.*|mc_[ce]id|_{1,2}hs.*|_ga|_gl|.*clid|[gw]braid|gad_.*|srsltid|mkt_tok"
    r"|ref|ref_(?:src|url|source|campaign)?|referrer|source|si|spm|spm_id_from|vd_source|feature|trk|trackingid|rdt"
    r"|share|shared|share_?(?:id|source|medium|plat|tag|token|from|type|session_id)|sharer_.*|igsh(?:id)?|mibextid|smid"
    r"|cmpid|ncid|ocid|mbid|wt\.mc_id|ck_subscriber_id|triedredirect|xmt",
    re.I,
)
# Syncthing; Obsidian Sync, Dropbox and Nextcloud; Seafile; rclone; OneDrive on a computer with the name it came with.
_CONFLICT_SUFFIX = re.compile(
    r"(?:\.sync-conflict-\d{8}-\d{6}(?:-\w+)?"
    r"| \((?:[^()]|\([^()]*+\))*?(?:conflicted copy|case conflict|SFConflict).*\)"
    r"| \(conflict(?: \d[^()]*+)?\)|\.conflict\d*|(?-i:-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8})(?:-\d)?)$",
    re.I,
)


def find_urls(text: str) -> list[str]:
    return [url.rstrip(".,;:!?*_。，") for url in _URL.findall(text)]


def source_url(properties: Mapping[str, Any], body: str) -> str:
    """The URL of the page that the note was clipped from or is about, as written; empty if it names none."""
    for value in as_list(find_properties(properties, *_URL_KEYS)):
        if urls := find_urls(value):
            return urls[0]
    labelled = (_URL_LINE.match(line) for line in body[:_HEAD_CHARS].split("\n") if "://" in line)
    return next((url for line in labelled if line for url in find_urls(line[1])), "")


def canonical_url(url: str) -> str:
    """One spelling per page: no scheme, `www.`, fragment, tracking parameters or trailing slash."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    host = parts.netloc.rpartition("@")[2].lower().removeprefix("www.").removeprefix("m.")
    query = sorted(pair for pair in parse_qsl(parts.query, keep_blank_values=True) if not _TRACKING.fullmatch(pair[0]))
    if query:
        own = [name for site, names in _SITE_TRACKING.items() if f".{host}".endswith(f".{site}") for name in names]
        query = [pair for pair in query if pair[0] not in own]
    path = parts.path.removesuffix("/index.html").rstrip("/")
    if host == "youtu.be":
        host, path, query = "youtube.com", "/watch", [("v", path.lstrip("/"))]
    elif host == "youtube.com" and path == "/watch":
        query = [pair for pair in query if pair[0] == "v"]
    # In a single-page app the fragment is the page.
    route = f"#{parts.fragment}" if parts.fragment.startswith(("/", "!/")) else ""
    return host + path + (f"?{urlencode(query)}" if query else "") + route


def without_conflict_suffix(stem: str) -> str:
    """The name of the note that a sync tool's conflict copy was made from; other names stay as they are."""
    return _CONFLICT_SUFFIX.sub("", stem)
