"""A content project with a research directory of the usual shape: one source of each origin, and the bee articles."""

import copy
import re

import yaml

from distill.bee_set import ARTICLES
from vault_schema.research_md import parse_research

SHA = "3f9c2a71d0b84e6f9a1c5d7e8b2f4a6c0d1e3f57"
MITES, SWARMING, WINTER, QUEENS, FORAGE, HONEY, SMOKE, ROBBING, COMB = (one.title for one in ARTICLES.values())
REPOSITORY, VIDEO, SUMMARY_ONLY = "hivewatch", "Reading the Waggle Dance", "A Census of Feral Colonies in Old Woodland"

_ORIGINS = {
    "mites": {"uri_source_page": "wiki/sources/mites.md", "relevance_score": 1.0, "published_date": "2024-05-02"},
    "winter": {
        "origin": "readwise",
        "original_path": "readwise://document/01hx9damp",
        "uri_highlights": "raw/winter-key-highlights.md",
        "readwise_location": "library",
        "published_date": "2021-11-20",
    },
    "queens": {"published_date": "2018-04-09"},
    "swarming": {"origin": "obsidian", "original_path": "Clippings/Swarming.md", "publication": "Bee School"},
    "smoke": {"publication": "Bee School"},
    "honey": {"origin": "pdf", "original_path": "pdf://ferrante-2020.pdf", "text_quality": "high"},
    "robbing": {
        "origin": "notebooklm",
        "original_path": "nlm://source/7d1e4c52-90aa-4b3e-8c11-52f0e6a7b9d4",
        "nlm_source_id": "7d1e4c52-90aa-4b3e-8c11-52f0e6a7b9d4",
        "nlm_notebook_title": "Urban Apiary Field Notes",
        "nlm_content_type": "web_page",
    },
}
_OTHERS = [
    {
        "title": REPOSITORY,
        "origin": "github",
        "original_path": f"github://openapiary/hivewatch@{SHA}",
        "uri_full": "wiki/repos/hivewatch/ARCHITECTURE.md",
        "github_repo_url": "https://github.com/openapiary/hivewatch",
        "github_commit_sha": SHA,
        "github_branch": "main",
        "github_files": ["src/loadCell/tare.go", "src/radio/uplink.go", "README.md"],
        "relevance_score": 1.0,
    },
    {
        "title": VIDEO,
        "origin": "youtube",
        "original_path": "youtube://Xk3_9fQ-bZs",
        "uri_full": "raw/youtube-waggle.md",
        "youtube_video_id": "Xk3_9fQ-bZs",
        "youtube_url": "https://www.youtube.com/watch?v=Xk3_9fQ-bZs",
        "youtube_channel": "Observation Hive Live",
        "duration_seconds": 1460,
        "transcript_source": "youtube_api",
        "transcript_language": "English",
        "transcript_language_code": "en",
        "transcript_is_generated": True,
        "timestamps_available": True,
    },
    {
        "title": SUMMARY_ONLY,
        "origin": "web",
        "original_path": "https://arxiv.org/abs/2403.01234v2",
        "uri_full": "raw/never-fetched.md",
        "summary": "Finds that hollow beeches shelter one wild colony per nine square kilometres.",
    },
]
_FILES = {
    "raw/winter-key-highlights.md": "- Dry bees survive almost any frost, while wet bees die in a mild one.\n",
    "raw/youtube-waggle.md": """# Reading the Waggle Dance

[0:00] Welcome back to the glass hive, where today we follow one forager.

[12:10] The angle of her run against gravity gives the bearing of the flowers from the sun.

[15:40] Each second of waggling stands for roughly a kilometre of flight.
""",
    "wiki/sources/mites.md": """---
type: source
---

# Counting Mites Without Killing Bees

> [[Vault/Projects/research-bees/raw/mites|Raw source]] · score 1.00 · web

## Key claims

- The sugar roll dusts 300 bees with icing sugar and finds 91 percent of the mites. [[raw/mites#Methods|cite]]

## Notable quotes

> "Ants carry off part of the evidence overnight."
> — [[raw/mites|boards]]

> "Sticky boards are a comfort blanket for the idle keeper."
> — [[raw/mites|boards]]

> Synthesis: pairs well with the wintering piece.
""",
    "wiki/concepts/sugar-roll.md": "---\nname: Sugar roll\nsources: [[[wiki/sources/mites]]]\n---\n# Sugar roll\n",
    "wiki/concepts/brood-break.md": "---\nname: Brood break\nsources: [[[wiki/sources/mites]]]\n---\n# Brood break\n",
    "wiki/entities/icing-sugar.md": "# Icing sugar\n\nSee [[raw/honey]].\n",
    "wiki/repos/hivewatch/ARCHITECTURE.md": """# hivewatch

A logger that weighs hives and reports by radio.

## 2. Module Index

- [transport](./transport.md) — the code in `src/radio`, which sends readings.
- [load-cell](./load-cell.md) — weighing.
- [alerts](./alerts.md) — warnings.
""",
    "wiki/repos/hivewatch/load-cell.md": "# Load cell\n\n`TareKeeper` zeroes the gauge at midnight to cancel drift.\n",
    "wiki/repos/hivewatch/transport.md": "# Transport\n\nReadings are queued on flash and sent in hourly batches.\n",
    "wiki/repos/hivewatch/alerts.md": "# Alerts\n\nA drop of two kilos at noon pages the keeper about a swarm.\n",
}


def _entry(**fields):
    return {
        **dict.fromkeys(("uri_highlights", "uri_full", "uri_source_page", "published_date", "publication")),
        "assets": [],
        "authors": [],
        "relevance_score": 0.8,
        "summary": "About bees.",
        "tags": ["bees"],
        **fields,
    }


class Desk:
    def __init__(self, box):
        self.box = box
        self.folder = box.root / "content" / "post"
        self.research = self.folder / "research-bees"
        self.output = self.folder / "research.md"
        self.sources = []
        for key, article in ARTICLES.items():
            self.put(f"raw/{key}.md", article.text)
            fields = {"title": article.title, "authors": article.authors, "origin": "web", "uri_full": f"raw/{key}.md"}
            urls = {"original_path": article.url, "source_url": article.url}
            self.sources.append(_entry(**{**fields, **urls, **_ORIGINS.get(key, {})}))
        self.sources += (_entry(**copy.deepcopy(fields)) for fields in _OTHERS)
        for path, text in _FILES.items():
            self.put(path, text)
        self.save_index()

    def put(self, path, text):
        file = self.research / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
        return file

    def save_index(self):
        index = {"topic": "Bees", "total_sources": len(self.sources), "sources": self.sources}
        return self.put("index.yaml", yaml.safe_dump(index, sort_keys=False, allow_unicode=True))

    def change(self, name, /, **fields):
        next(source for source in self.sources if source["title"] == name).update(fields)
        self.save_index()

    def add(self, title, text, **fields):
        path = f"raw/added-{len(self.sources)}.md"
        self.put(path, text)
        self.sources.append(
            _entry(**{"title": title, "original_path": path, "origin": "web", "uri_full": path, **fields})
        )
        self.save_index()

    def draft(self, text, name="draft.md"):
        (self.folder / name).write_text(text, "utf-8")
        return self.folder / name

    def distill(self, text=None, *options, code=0):
        if text is not None:
            self.draft(text)
        return self.box.json("distill", self.folder, *options, code=code)

    def watch(self):
        self.box.configure(content=[str(self.folder.parent)])

    @property
    def text(self):
        return self.output.read_text("utf-8")

    def listed(self, title):
        return next(source for source in parse_research(self.text).sources if source.title == title)

    def block(self, title):
        return next(block for block in re.findall(r"<details>.*?</details>", self.text, re.S) if title in block[:200])

    def excerpts(self, title, kind):
        return [excerpt.text for excerpt in self.listed(title).excerpts if excerpt.kind == kind]


def matches(report):
    return {source["title"]: source["match"] for source in report["used"]}


def titles(sources):
    return [source["title"] for source in sources]
