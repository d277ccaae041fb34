"""Explicit references by address: URLs, ids, file names and wikilinks."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from amem.distill.corpus import Corpus, ResearchSource
from amem.distill.mentions import DraftSentence, How, Mention
from vault_schema.links import fold_path, wikilink_target
from vault_schema.origin import canonical_url
from vault_schema.research_index import video_id
from vault_schema.research_md import LAYER_FIELDS

_ADDRESS = re.compile(
    r"(?<![\w@./-])(?:https?://[\w.:-]{1,253}+|(?:[a-z0-9-]{1,63}+\.){1,8}[a-z]{2,24}+(?![\w-]))"
    r"(?:[/?#](?:[^\s<>\"'`()\[\]|，。）]|\([^\s()]{0,200}+\))*+)?",
    re.I,
)
_PAPER_ID = re.compile(
    r"arxiv(?:\.org/(?:abs|pdf|html)/|[:.] ?)(\d{4}\.\d{4,5}|[a-z.-]{2,20}/\d{7})"
    r"|\b(10\.\d{4,9}/[^\s<>\"'\]]{1,200})",
    re.I,
)
# As Pandoc reads a key: punctuation counts only between letters or digits.
_CITEKEY = re.compile(r"(?<!\w)@(?:\{([^{}\s]{1,100})\}|(\w++(?:[:.#$%&+?<>~/-]\w++)*+))")
_ARCHIVED = re.compile(r"^(?:https?://)?(?:web\.archive\.org/web|archive\.\w{2,5})/[\w.*-]+/(?=\S+\.)", re.I)
_LINK = re.compile(r"\[\[([^\[\]\n]{1,500}+)\]\]|\]\((?:<([^<>]{1,500}+)>|([^\s():]{1,500}+))\)")
_PATH_OR_ID = re.compile(r"[\w@.+/-]++", re.A)
_EXTENSION = re.compile(r"\.(?:md|pdf|txt)\b", re.I)
_PAGE_ENDING = re.compile(r"(?:\.html?|\.git|/amp)$")
# Anyone publishes on these sites, so the domain alone identifies no source.
_PLATFORMS = re.compile(
    r"(?:[a-z]{2,3}\.)?(?:github|gitlab|youtube|youtu|medium|substack|arxiv|doi|wikipedia|reddit|twitter|x|linkedin"
    r"|google|stackoverflow|news\.ycombinator|dev|notion|amazon|facebook|huggingface|zhihu)\.[a-z.]{2,6}"
    r"(?:/(?:wiki|abs|pdf|watch))?"
)
_IN_EVERY_REPOSITORY = re.compile(
    r"(?:src/)?(?:readme|license|changelog|contributing|architecture|agents|claude|main|index|lib|mod|app|utils?|setup"
    r"|config|types|__init__|package|cargo|pyproject|go|makefile|dockerfile)(?:\.\w+)?"
)
_MOST_SHARERS = 30


class Addresses:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._by_host: dict[str, list[tuple[str, ResearchSource]]] = defaultdict(list)
        self._ids: dict[str, list[tuple[ResearchSource, How]]] = defaultdict(list)
        # By the last part of the path, without `.md`.
        self._files: dict[str, list[tuple[str, ResearchSource, How]]] = defaultdict(list)
        self._titles: dict[str, list[ResearchSource]] = defaultdict(list)
        for source in corpus.sources.values():
            self._add(source)

    def _add(self, source: ResearchSource) -> None:
        record = source.record
        for url in dict.fromkeys(map(_comparable, record.urls)):
            self._by_host[re.split("[/?]", url)[0]].append((url, source))
            if (slug := url.rpartition("/")[2]).count("-") >= 3:
                self._ids[slug].append((source, "partial URL"))
            if "-" in slug and url.count("/") >= 2:
                path = url.partition("/")[2]
                for written in (path, f"/{path}", f"/{path}/"):
                    self._ids[written].append((source, "partial URL"))
        ids: dict[str, How] = {record.video_id: "video id", record.text("nlm_source_id"): "source id"}
        ids |= {f"@{key.lower()}": "citation key" for key in record.texts("citekey")}
        ids |= dict.fromkeys(_paper_ids(" ".join([*record.urls, record.text("doi")])), "URL")
        for name, how in ids.items():
            if len(name) > 4:
                self._ids[name].append((source, how))
        original = record.text("original_path")
        # A finding of a topic set is a source itself, so its name does not also name the works that it cites.
        fields = ("uri_full",) if self._corpus.research.kind == "topic" else LAYER_FIELDS
        paths = [*map(record.text, fields), *(layer.path for layer in source.layers if layer.role == "module")]
        paths.append(original.removeprefix("pdf://") if "://" not in original or original.startswith("pdf:") else "")
        files: dict[str, How] = dict.fromkeys(filter(None, paths), "file name")
        for path in record.texts("github_files"):
            files[path] = "repository file"
        for path, how in files.items():
            self._files[_name(path)].append((path, source, how))
        for title in (record.title, *record.texts("aliases")):
            self._titles[fold_path(title)].append(source)

    def find(self, sentence: DraftSentence) -> Iterator[Mention]:
        raw, at = sentence.raw, sentence.position
        for address in _ADDRESS.findall(raw):
            found = self._by_url(address.rstrip(".,;:!?*_"), at)
            # In code, a bare host is an example or an endpoint.
            yield from (mention for mention in found if sentence.kind != "code" or mention.how != "partial URL")
        for wikilink, *destination in _LINK.findall(raw):
            yield from self._by_link(wikilink_target(wikilink or unquote("".join(destination))), bool(wikilink), at)
        rest = _LINK.sub(" ", raw)
        names = [name.strip(".") for name in _PATH_OR_ID.findall(re.sub(r"https?://\S+", " ", rest))]
        keys = [f"@{''.join(key).lower()}" for key in _CITEKEY.findall(rest)]
        for name in dict.fromkeys([*names, *keys, *_paper_ids(raw)]):
            for source, how in self._ids.get(name, ()):
                if how == "partial URL" and (sentence.kind == "code" or f"`{name}`" in raw) and "/" not in name:
                    continue  # A product's name in code is also the end of its page's address.
                yield Mention(source.number, how, len(self._ids[name]) == 1 or how != "partial URL", at, detail=name)
            if "." in name or "/" in name or name.count("-") >= 3:
                yield from self._by_file(name, at)
        for extension in _EXTENSION.finditer(rest):
            yield from self._by_spaced_name(rest[max(0, extension.start() - 200) : extension.end()], at)

    def named_by(self, entry: str) -> list[int]:
        """The sources that an entry of a `sources` property names: a URL, a path or a wikilink."""
        found = self._by_url(entry, 0) if "://" in entry else self._by_link(wikilink_target(entry.strip("[]")), True, 0)
        return [mention.source for mention in found if mention.sure]

    def _by_url(self, written: str, at: int) -> Iterator[Mention]:
        url = _comparable(written)
        for source, how in self._ids.get(video_id(f"https://{url}"), ()):
            yield Mention(source.number, how, True, at, detail=source.record.video_id)
            return
        host = re.split("[/?]", url)[0]
        candidates = self._by_host.get(host, [])
        same = [source for known, source in candidates if url == known and known != host]
        within = [(len(known), source) for known, source in candidates if _is_within(url, known, source)]
        if same or within:
            yield from _mentions(same or [max(within, key=lambda pair: pair[0])[1]], "URL", at, "", sure=True)
        elif not _PLATFORMS.fullmatch(url):
            begun = [source for known, source in candidates if url == host or re.match(rf"{re.escape(url)}\b", known)]
            # The root of a manual is no particular page of it.
            is_root = (
                url.startswith("docs.") if url == host else any(one.startswith(f"{url}/") for one, _ in candidates)
            )
            for mention in _mentions(begun, "partial URL", at, url):
                yield mention._replace(sure=mention.sure and not is_root)

    def _by_link(self, target: str, is_wikilink: bool, at: int) -> Iterator[Mention]:
        matching = [
            (path, source) for path, source, _ in self._files.get(_name(target), ()) if _same_file(target, path)
        ]
        if self._corpus.research.kind == "notes" and matching:
            # Of notes that share a name, Obsidian takes the one with the shortest path.
            matching = [min(matching, key=lambda pair: len(pair[1].record.text("original_path")))]
        sources = [source for _, source in matching]
        if is_wikilink and not sources:
            sources = self._titles.get(fold_path(target), [])
        yield from _mentions(
            sources, "wikilink" if is_wikilink else "file name", at, matching[0][0] if matching else ""
        )

    def _by_file(self, written: str, at: int) -> Iterator[Mention]:
        matching = [entry for entry in self._files.get(_name(written), ()) if _same_file(written, entry[0])]
        alone = len({source.work for _, source, _ in matching}) == 1
        for path, source, how in matching[:_MOST_SHARERS]:
            # `src/main.rs` identifies a repository only if index.yaml lists that very path.
            is_listed = how == "repository file" and "/" in path and fold_path(written).endswith(fold_path(path))
            sure = alone and (is_listed or not _IN_EVERY_REPOSITORY.fullmatch(written.lower()))
            if "." in written or "-" in written or is_listed or written.count("/") > 1:
                yield Mention(source.number, how, sure, at, detail=path)

    def _by_spaced_name(self, ending: str, at: int) -> Iterator[Mention]:
        for start in (found.start() for found in re.finditer(r"(?<![\w-])\w", ending)):
            name = ending[start:]
            if "/" not in name and not _PATH_OR_ID.fullmatch(name) and (entries := self._files.get(_name(name))):
                yield from _mentions([source for _, source, _ in entries], "file name", at, entries[0][0])
                return


def _mentions(
    sources: Iterable[ResearchSource], how: How, at: int, detail: str, *, sure: bool = False
) -> list[Mention]:
    """They are sure if only one work has the address. Of two clippings of a work, the first is taken."""
    works = {source.work: source for source in reversed(list(sources))}
    if len(works) > _MOST_SHARERS:
        return []
    return [Mention(source.number, how, sure or len(works) == 1, at, detail=detail) for source in works.values()]


def _comparable(written: str) -> str:
    written = _ARCHIVED.sub("", written)
    url = written if written.lower().startswith(("http://", "https://")) else f"https://{written}"
    if video := video_id(url):
        return f"youtube.com/watch?v={video}"
    return _PAGE_ENDING.sub("", unquote(canonical_url(url)).lower())


def _is_within(url: str, known: str, source: ResearchSource) -> bool:
    """The same page with a query, or any page of a repository."""
    if url.startswith(f"{known}?") and "/" in known:
        return not re.search(r"[?&](?:id|p|v|title|page_id)=", url)
    return source.record.is_on_repository and known.count("/") >= 2 and url.startswith(f"{known}/")


def _paper_ids(text: str) -> list[str]:
    found = _PAPER_ID.findall(unquote(text))
    return [f"arxiv:{arxiv.lower()}" if arxiv else doi.lower().rstrip(".,;)") for arxiv, doi in found]


def _name(path: str) -> str:
    return posixpath.basename(fold_path(path)).removesuffix(".md")


def _same_file(written: str, path: str) -> bool:
    one, other = (f"/{fold_path(name).lstrip('./').removesuffix('.md')}" for name in (written, path))
    return one.endswith(other) or other.endswith(one)
