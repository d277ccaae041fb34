"""From a URL or a file to a note."""

import datetime
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from amem.capture.capture import capture
from amem.errors import AmemError
from capture.capture_samples import PROSE, page, pdf, read_note, vault_files
from http_stand_in import Answer, StandIn, html, redirect
from support import AMEM, snapshot
from vault_schema.stamp import read_stamp


def test_a_page_becomes_a_note_with_web_clipper_properties(box, site):
    url = site.route("/renew", html(page(head='<meta name="author" content="Ada Example">')))
    done = box.json("capture", f"{url}?utm_source=mail&v=2#top", "--tag", "#to read")
    note = read_note(box, done)
    assert (done["status"], done["kind"], done["path"]) == ("captured", "page", "Clippings/Renew a certificate.md")
    assert note.properties == {
        "title": "Renew a certificate",
        "source": f"{url}?v=2",
        "author": ["[[Ada Example]]"],
        "published": "",
        "created": datetime.date.today().isoformat(),
        "description": "",
        "tags": ["clippings", "to-read"],
    }
    assert note.body == f"# Renew a certificate\n\n{PROSE[3:-4]}\n"
    assert read_stamp(note.body) is None
    hit = box.json("recall", "ninety days")["results"][0]
    assert (hit["id"], hit["type"]) == (done["id"], "feed")


def test_capturing_again_keeps_the_edited_and_moved_note(box, site):
    url = site.route("/renew", html(page()))
    first = box.vault / box.json("capture", url)["path"]
    box.write("Mine.md", first.read_text() + "\nMy own remark.\n")
    first.unlink()
    before = snapshot(box.vault)
    for again in (f"{url}/?utm_campaign=x&fbclid=1", site.route("/short", redirect(url))):
        done = box.json("capture", again)
        assert (done["status"], done["path"]) == ("exists", "Mine.md")
    assert snapshot(box.vault) == before
    assert "Already captured as Mine.md" in box.run("capture", url).stdout


def test_a_canonical_link_joins_two_addresses_unless_it_is_the_home_page(box, site):
    site.route("/a*", html(page(head='<link rel="canonical" href="/article">')))
    site.route("/b*", html(page(title="Other", head='<link rel="canonical" href="/">')))
    statuses = [box.json("capture", site.url(path))["status"] for path in ("/a1", "/a2", "/b1", "/b2")]
    assert statuses == ["captured", "exists", "captured", "captured"]
    assert vault_files(box) == ["Clippings/Other 2.md", "Clippings/Other.md", "Clippings/Renew a certificate.md"]


@pytest.mark.parametrize("text", ['---\nsource: "{}"\n---\nClipped.\n', "# T\n\n## Metadata\n- URL: {}\n"])
def test_notes_from_web_clipper_and_readwise_count_as_captures(box, site, text):
    box.write("Earlier.md", text.format(site.url("/renew")))
    assert box.json("capture", site.url("/renew"))["path"] == "Earlier.md"
    assert site.requests == []


def test_a_capture_that_was_made_private_is_not_made_again(box, site):
    url = site.route("/renew", html(page()))
    file = box.vault / box.json("capture", url)["path"]
    file.write_text(file.read_text().replace("---\n", "---\namem: private\n", 1))
    done = box.json("capture", url)
    assert (done["status"], done["id"], len(vault_files(box))) == ("exists", None, 1)


def test_a_private_capture_is_known_after_a_move_but_an_agent_cannot_probe_other_private_notes(box, site):
    box.configure(network={"allow_private_hosts": [site.host]})
    url = site.route("/renew", html(page()))
    file = box.vault / box.json("capture", url)["path"]
    box.write(f"Mine/{file.name}", file.read_text().replace("---\n", "---\namem: private\n", 1))
    file.unlink()
    assert capture(box.open(), url, typed_by_user=False).path == f"Mine/{file.name}"
    (box.vault / "Mine" / file.name).rename(box.vault / "Mine/Other.md")
    assert (box.json("capture", url)["path"], vault_files(box)) == ("Mine/Other.md", ["Mine/Other.md"])
    assert capture(box.open(), url, typed_by_user=False).status == "captured"


def test_a_stub_that_refreshes_is_followed_under_the_same_guard(box, site):
    def stub(to):
        return html(f'<meta http-equiv="refresh" content="0; url={to}"><p>Redirecting</p>')

    url = site.route("/new", html(page()))
    assert box.json("capture", site.route("/old", stub("/new")))["source"] == url
    with StandIn() as other:
        assert "local or private" in box.json("capture", site.route("/out", stub(other.url("/"))), code=1)["error"]
        assert other.requests == []


def test_two_processes_at_once_make_one_note(box, site):
    command = [*AMEM, "capture", site.route("/renew", html(page()))]
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: subprocess.run(command, capture_output=True, check=True), range(2)))
    assert [run.stderr for run in runs] == [b"", b""]
    assert vault_files(box) == ["Clippings/Renew a certificate.md"]


def test_a_name_is_safe_and_takes_no_other_file(box, site):
    box.write("Clippings/EVIL x y.md", "Mine.\n")
    done = box.json("capture", site.route("/a", html(page(title="../evil: [[x]] #y?"))))
    assert done["path"] == "Clippings/evil x y 2.md"
    assert box.json("links", done["path"])["unresolved"] == []
    long = box.json("capture", site.route("/b", html(page(title="{{长}}" * 200))))
    assert box.json("show", long["path"])["kind"] == "note"


def test_related_notes_are_linked_as_added_by_amem(box, site):
    box.write_all(
        {
            "TLS.md": "# Certificate renewal\n\nOur server certificates expire; renew them with the authority.\n",
            "Bread.md": "After several days, check the starter, then knead flour and water and bake the dough.\n",
            "Hidden.md": "---\namem: private\n---\nRenew a certificate on the server.\n",
        }
    )
    done = box.json("capture", site.route("/renew", html(page())))
    assert done["related"] == ["TLS.md"]
    assert read_note(box, done).properties["amem_related"] == ["[[TLS]]"]
    vault = box.open()
    assert [(link.destination, link.added_by_amem) for link in vault.index.links_from(vault.find(done["path"]))] == [
        ("TLS.md", True)
    ]
    assert box.json("recall", "--show-log")["queries"] == []


def test_no_secret_reaches_the_note(box, site):
    token = "ghp_" + "a1B2c3D4e5" * 4
    site.route("/renew", html(page(f"{PROSE}<pre>export T={token}</pre><p>Mine is {token} for now.</p>")))
    result = box.run("capture", f"http://me:hunter2@{site.host}/renew?access_token=opensesame&key={token}")
    written = (box.vault / vault_files(box)[0]).read_text() + result.output
    assert not [secret for secret in (token[4:], "hunter2", "opensesame") if secret in written]
    assert "secret" in result.stderr


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (html("<html></html>"), "no text"),
        (html(page(), 401), "401"),
        (redirect("/login?next=/p"), "login page"),
        (redirect("/p"), "redirects more than"),
        (html("x" * 200_000), "larger than"),
        (Answer(b"\x89PNG\0\0\0\1\2\3" * 9, content_type="image/png"), "not a kind of file"),
        (Answer(b"%PDF-1.4 cut", content_type="application/pdf"), "cannot be read as a PDF"),
    ],
)
def test_a_failure_is_clear_and_leaves_no_note(box, site, answer, cause):
    box.configure(network={"max_megabytes": 0.1})
    site.route("/login", html(page()))
    failure = box.json("capture", site.route("/p", answer), code=1)
    assert cause in failure["error"]
    assert failure["advice"]
    assert vault_files(box) == []


@pytest.mark.parametrize("video", [None, True])
def test_an_agent_cannot_reach_a_local_address_unless_it_is_allowed(box, site, video):
    url = site.route("/renew", html(page()))
    with pytest.raises(AmemError, match="local or private"):
        capture(box.open(), url, typed_by_user=False, video=video)
    assert site.requests == []
    box.configure(network={"allow_private_hosts": [site.host]})
    with StandIn() as other:
        with pytest.raises(AmemError, match="local or private"):
            capture(box.open(), site.route("/on", redirect(other.url("/"))), typed_by_user=False, video=video)
        assert other.requests == []
    assert capture(box.open(), url, typed_by_user=False).status == "captured"


def test_an_agent_reads_only_visible_files_in_the_vault(box):
    outside = box.root / "outside.html"
    outside.write_text(page())
    box.configure(exclude=["Closed"])
    box.write_all(dict.fromkeys(["Inbox/in.html", ".obsidian/data.html", "Closed/x.html"], page()))
    (box.vault / "link.html").symlink_to(outside)
    vault = box.open()
    for target in (outside, outside.as_uri(), "../outside.html", "link.html", ".obsidian/data.html", "Closed/x.html"):
        with pytest.raises(AmemError, match=r"may not read|excluded"):
            capture(vault, str(target), typed_by_user=False)
    with pytest.raises(AmemError, match="may not read"):
        capture(vault, "Inbox/in.html", typed_by_user=False, subtitles=outside)
    assert capture(vault, "Inbox/in.html", typed_by_user=False).status == "captured"


def test_a_file_is_known_again_under_another_name(box):
    for name in ("a.txt", "b.txt"):
        (box.root / name).write_bytes("Café plan: <b> and [[x]]\r\n".encode("utf-8-sig"))
    first, second = box.json("capture", "a.txt"), box.json("capture", "b.txt")
    assert (second["status"], second["path"]) == ("exists", first["path"])
    note = read_note(box, first)
    assert (note.properties["source"], note.body) == ("a.txt", "# a\n\nCafé plan: &lt;b> and \\[\\[x\\]\\]\n")


def test_a_text_file_in_another_encoding_is_refused_with_the_cause(box):
    (box.root / "a.txt").write_bytes("Café plan".encode("cp1252"))
    assert "a.txt is not UTF-8 text; save it as UTF-8." in box.run("capture", "a.txt", code=1).stderr


def test_a_saved_page_keeps_its_address(box):
    (box.root / "saved.htm").write_text("<!-- saved from url=(0025)https://example.org/renew -->\n" + page())
    assert box.json("capture", "saved.htm")["source"] == "https://example.org/renew"


def test_markdown_files(box):
    (box.root / "a.md").write_text("---\nauthor: Bo\n---\n# Plan \n\n1. Run `ls`.\n\n```dataviewjs\nx\n```\n")
    assert read_note(box, box.json("capture", "a.md")).body == "# Plan\n\n1. Run `ls`.\n\n```\nx\n```\n"
    assert box.json("capture", box.write("Own.md", "Mine.\n"))["status"] == "exists"
    (box.root / "b.md").write_text("---\namem: private\n---\nwombat\n")
    assert "private" in box.json("capture", "b.md", code=1)["error"]
    assert "does not exist" in box.json("capture", "gone.pdf", code=1)["error"]
    assert vault_files(box) == ["Clippings/Plan.md", "Own.md"]


def test_a_pdf_keeps_page_numbers_and_commands(box, site):
    wrapped = ["A certificate lasts for ninety days, after which every browser re-", "fuses to open the site."]
    data = pdf(wrapped, [], ["1. Renew it:", "$ certbot renew --quiet", "2. Reload."], Title="Manual", Author="Ada")
    done = box.json("capture", site.route("/m", Answer(data, content_type="application/octet-stream")))
    note = read_note(box, done)
    assert (done["kind"], note.properties["author"]) == ("pdf", ["[[Ada]]"])
    assert note.body == (
        "# Manual\n\n## Page 1\n\nA certificate lasts for ninety days, after which every browser refuses to open the "
        "site.\n\n## Page 3\n\n1. Renew it:\n\n```\n$ certbot renew --quiet\n```\n\n2. Reload.\n"
    )
    assert box.json("recall", "certbot")["results"][0]["heading"] == "Page 3"


def test_a_pdf_keeps_its_headings_and_loses_its_running_heads(box):
    text = "This sentence is long enough to reach the margin of the page that it is on."
    pages = [["The widget handbook", "SETUP", text, "COST", f"The total is {n}0", f"{n} / 3"] for n in (1, 2, 3)]
    (box.root / "a.pdf").write_bytes(pdf(*pages))
    body = read_note(box, box.json("capture", "a.pdf")).body
    assert body.endswith(f"## Page 3\n\n**SETUP**\n\n{text}\n\n**COST**\n\nThe total is 30\n")


def test_short_lines_of_a_pdf_stay_apart(box):
    (box.root / "a.pdf").write_bytes(pdf(["Publishing", "git add .", "git push"]))
    assert read_note(box, box.json("capture", "a.pdf")).body.endswith("git add .\n\ngit push\n")


@pytest.mark.parametrize(
    ("data", "settings", "cause"),
    [
        (pdf([]), {}, "no text"),
        (pdf(["Text"], password="x"), {}, "password"),
        (pdf(["a"], ["b"]), {"max_pdf_pages": 1}, "2 pages"),
        (pdf(["a"]), {"max_seconds": 0}, "longer than"),
        (pdf(["a"]), {"max_file_megabytes": 0.0001}, "larger than"),
    ],
    ids=["scan", "locked", "long", "slow", "large"],
)
def test_pdfs_that_give_no_note(box, data, settings, cause):
    box.configure(capture=settings)
    (box.root / "a.pdf").write_bytes(data)
    assert cause in box.json("capture", "a.pdf", code=1)["error"]
    assert vault_files(box) == []


def test_the_folder_must_be_in_the_vault(box):
    box.configure(capture={"folder": "../out"})
    assert "inside the vault" in box.json("capture", "a.txt", code=1)["error"]


def test_three_captured_how_tos_yield_a_skill_draft(box, site):
    guides = {
        "Renew a TLS certificate with certbot": (
            "A certificate from Let's Encrypt lasts ninety days, and nginx must be reloaded after each renewal.",
            ["List the certificates", "Try the renewal first", "Renew the certificate", "Reload nginx"],
        ),
        "How to renew Let's Encrypt certificates on nginx": (
            "Our TLS certificate expired over a weekend, so here is the certbot routine that we follow now.",
            ["Check which certificate expires", "Run a dry run", "Run the real renewal", "Reload the web server"],
        ),
        "Certbot renewal, step by step": (
            "Browsers warn about an expired TLS certificate. Renewing one for nginx takes four commands.",
            ["Show the expiry dates", "Test without saving", "Request the new certificate", "Tell nginx to use it"],
        ),
    }
    commands = ["certbot certificates", "certbot renew --dry-run", "certbot renew", "systemctl reload nginx"]
    captured = []
    for number, (title, (lead, steps)) in enumerate(guides.items()):
        items = "".join(
            f'<li>{step}:<pre><code class="language-bash">sudo {command}</code></pre></li>'
            for step, command in zip(steps, commands, strict=True)
        )
        url = site.route(f"/{number}", html(page(f"<p>{lead}</p><ol>{items}</ol>", title)))
        captured.append(box.json("capture", url)["path"])
    box.json("sync")
    (cluster,) = box.json("clusters")["clusters"]
    assert (sorted(cluster["notes"]), cluster["qualifies"]) == (sorted(captured), True)
    assert "sudo certbot renew --dry-run" in (box.vault / cluster["draft"]).read_text()
