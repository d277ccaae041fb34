"""Loopback stand-ins for arXiv, OpenAlex, SearXNG and Brave, shaped as their documents describe their replies.

They search one small invented library on tea, by words in common.
"""

import re
import time
from dataclasses import dataclass
from xml.sax.saxutils import escape

from amem.text.words import terms
from http_stand_in import Answer, StandIn, as_json, html

STORAGE = "How does storage affect green tea?"
WATER = "Which water temperature suits green tea?"
CAFFEINE = "How much caffeine does green tea hold?"
BRAVE_KEY = "brave-test-key"


@dataclass(frozen=True)
class Work:
    name: str
    title: str
    text: str
    doi: str = ""
    comment: str = ""


PAGES = [
    Work(
        "storage",
        "Storage of green tea",
        "Green tea in open storage loses its aroma within 6 weeks because light exposure breaks down chlorophyll."
        "\n\nAn oxygen absorber in the tin keeps green tea fresh through a year of storage."
        "\n\nCold storage protects green tea only if the packet warms up before it is opened.",
    ),
    Work(
        "tins",
        "Tins and bags for green tea storage",
        "For storage of green tea, a steel tin stops light exposure far better than any glass jar."
        "\n\nFoil bags hold an oxygen absorber well, and make the cheapest storage for green tea in bulk."
        "\n\nAn oxygen absorber is spent after one opening, so green tea storage needs a fresh sachet each time.",
    ),
    Work(
        "water",
        "Water temperature for green tea",
        "A water temperature of 70 degrees suits green tea, since boiling water draws out bitter tannins."
        "\n\nSoft water at that temperature gives green tea a sweeter cup and fewer bitter tannins than hard water."
        "\n\nShaded leaves such as gyokuro are brewed cooler still, at a water temperature near 50 degrees.",
    ),
    Work(
        "caffeine",
        "Caffeine in green tea",
        "A cup of green tea holds about 30 milligrams of caffeine, a third of what filter coffee holds."
        "\n\nYoung buds hold more caffeine than the older leaves that go into roasted green tea."
        "\n\nA second steeping of green tea releases roughly half as much caffeine as the first one did.",
    ),
]
PAPERS = [
    Work(
        "2401.00001",
        "Catechin decay in green tea during storage",
        "We follow 40 lots of green tea through two years of storage. We find that relative humidity drives catechin"
        " loss in green tea storage more than heat does. Above 60 percent relative humidity, storage halves the"
        " catechins of green tea in five months.",
        doi="10.5555/tea.1",
    ),
    Work(
        "2401.00002",
        "Water temperature and extraction from green tea",
        "We show that water temperature sets the ratio of theanine to catechins in an infusion of green tea.",
    ),
    Work(
        "2401.00003",
        "Caffeine across green tea cultivars",
        "Across 12 cultivars, dry green tea holds between 2 and 4 percent caffeine by weight.",
    ),
]


def matching(works, query):
    wanted = set(terms(query)) - {"green", "tea"}
    return [work for work in works if wanted & set(terms(work.title))]


def atom(entries, total=None):
    return Answer(
        '<?xml version="1.0" encoding="utf-8"?>\n<feed xmlns="http://www.w3.org/2005/Atom"'
        ' xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/" xmlns:arxiv="http://arxiv.org/schemas/atom">'
        f"<opensearch:totalResults>{len(entries) if total is None else total}</opensearch:totalResults>"
        f"{''.join(entries)}</feed>",
        content_type="application/atom+xml",
    )


def atom_entry(work):
    return (
        f"<entry><id>http://arxiv.org/abs/{work.name}v2</id><published>2024-01-05T13:46:39Z</published>"
        f"<title>{escape(work.title)}\n</title><summary>  {escape(work.text)}\n</summary>"
        "<author><name>A. Leaf</name></author><author><name>B. Kettle</name></author>"
        f"<arxiv:comment>{work.comment}</arxiv:comment><arxiv:doi>{work.doi}</arxiv:doi>"
        '<arxiv:primary_category term="physics.chem-ph"/></entry>'
    )


def arxiv_raw(*sizes):
    versions = "".join(f'<version version="v{n}"><size>{size}</size></version>' for n, size in enumerate(sizes, 1))
    return Answer(
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><GetRecord><record><metadata>'
        f'<arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/">{versions}</arXivRaw></metadata></record></GetRecord></OAI-PMH>'
    )


def openalex_work(work, **changes):
    index = {}
    for place, word in enumerate(work.text.split()):
        index.setdefault(word, []).append(place)
    source = {"display_name": "Journal of Infusions", "type": "journal", "is_core": False}
    return {
        "id": f"https://openalex.org/W{work.name.replace('.', '')}",
        "doi": f"https://doi.org/{work.doi.upper()}" if work.doi else None,
        "display_name": work.title,
        "publication_date": "2024-03-01",
        "type": "article",
        "is_retracted": False,
        "primary_location": {"version": "publishedVersion", "source": source},
        "authorships": [{"author": {"display_name": "A. Leaf"}}],
        "abstract_inverted_index": index or None,
        **changes,
    }


def article(work):
    paragraphs = "".join(f"<p>{escape(text)}</p>" for text in work.text.split("\n\n"))
    title = escape(work.title)
    return html(
        f"<html><head><title>{title}</title></head><body><article><h1>{title}</h1>{paragraphs}</article></body></html>"
    )


class Services(StandIn):
    def __init__(self, delay=0.0):
        super().__init__()
        self.delay = delay
        self.pages = list(PAGES)
        self.papers = list(PAPERS)
        self.route("/api/query", self.arxiv)
        self.route("/works", self.openalex)
        self.route("/search", self.searxng)
        self.route("/res/v1/web/search", self.brave)
        self.route(
            "/pages/*", lambda request: article(next(p for p in self.pages if request.path == f"/pages/{p.name}"))
        )

    def settings(self, **topics):
        """For config.yaml. Every address is this server's."""
        own = {
            "web": {"provider": "searxng", "url": self.url()},
            "openalex": {"url": self.url()},
            "arxiv": {"url": self.url(), "oai_url": self.url("/oai"), "pause_seconds": 0},
        }
        own = {name: {**section, **topics.pop(name, {})} for name, section in own.items()}
        return {"topics": {"retry_seconds": 0, **own, **topics}, "network": {"allow_private_hosts": [self.host]}}

    def searches(self):
        return [request for request in self.requests if not request.path.startswith("/pages/")]

    def arxiv(self, request):
        time.sleep(self.delay)
        found = matching(self.papers, re.sub(r"all:|AND|OR", "", request.query["search_query"]))
        start = int(request.query["start"])
        return atom([atom_entry(work) for work in found[start : start + int(request.query["max_results"])]], len(found))

    def openalex(self, request):
        time.sleep(self.delay)
        found = matching(self.papers, request.query["search"])
        return as_json({"meta": {"count": len(found)}, "results": [openalex_work(work) for work in found]})

    def _results(self, query):
        time.sleep(self.delay)
        return [{"url": self.url(f"/pages/{page.name}"), "title": page.title} for page in matching(self.pages, query)]

    def searxng(self, request):
        if not request.headers.get("accept-language"):
            return Answer("Too Many Requests", 429)
        found = self._results(request.query["q"]) if request.query["pageno"] == "1" else []
        return as_json({"results": [{**one, "content": "A snippet."} for one in found], "unresponsive_engines": []})

    def brave(self, request):
        if request.headers.get("x-subscription-token") != BRAVE_KEY:
            return as_json({"type": "ErrorResponse", "error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422)
        found, page = self._results(request.query["q"]), int(request.query["offset"])
        more = {"more_results_available": page + 1 < len(found)}
        return as_json({"type": "search", "query": more, "web": {"results": found[page : page + 1]}})
