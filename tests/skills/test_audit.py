from amem.skills.commands.audit import audit_skill, audit_text, find_skill
from http_stand_in import StandIn, html
from skills.workflows import LOGS, change_logs, drafted, edit, installed, make_private

FIRST, SECOND, THIRD = LOGS


def statuses(audit):
    return [step.status for step in audit.steps]


def test_renames_and_moved_lines_still_hold(box):
    slug, skill = installed(box)
    for reference in (slug, str(skill), str(skill.parent)):
        assert audit_skill(box.open(), reference).ok
    assert not find_skill(box.open(), FIRST)
    edit(box.vault / FIRST, "A crawler", "One more line.\n\nA crawler")
    (box.vault / FIRST).rename(box.vault / "Moved.md")
    audit = audit_skill(box.open(), slug)
    moved = next(cited for cited in audit.steps[0].citations if cited.path == "Moved.md")
    assert audit.ok and moved.status == "moved"
    assert "gunzip" in box.json("show", f"Moved.md:{moved.lines[0]}-{moved.lines[1]}")["text"]


def test_a_step_is_changed_then_unsupported_then_gone(box):
    slug, _ = installed(box)
    edit(box.vault / FIRST, "head -20", "head -5")
    assert statuses(audit_skill(box.open(), slug)) == ["ok", "ok", "changed"]
    edit(box.vault / FIRST, "head -5", "head -20")
    change_logs(box)
    audit = audit_skill(box.open(), slug)
    assert statuses(audit) == ["ok", "ok", "unsupported"] and not audit.ok
    assert "head -20" in audit_text(audit) and "not what the sentences mean" in audit_text(audit)
    for note in LOGS:
        (box.vault / note).unlink()
    audit = audit_skill(box.open(), slug)
    assert statuses(audit) == ["gone"] * 3 and {source.status for source in audit.sources} == {"gone"}


def test_a_changed_number_in_a_recipe_is_found(box):
    recipe = (
        "# Bake flatbread\n\n1. Mix 500 g flour with 300 ml warm water.\n2. Knead the dough for 10 minutes.\n"
        "3. Rest the dough under a towel.\n4. Bake each piece for 8 minutes on a hot stone.\n"
    )
    slug, _ = installed(box, {"Flatbread.md": recipe}, "--recurring")
    box.write("Flatbread.md", recipe.replace("8 minutes", "15 minutes"))
    audit = audit_skill(box.open(), slug)
    assert statuses(audit) == ["ok", "ok", "ok", "unsupported"] and "the number 8" in audit.steps[3].reasons[0]


def test_a_draft_is_audited_too(box):
    draft = drafted(box)
    assert audit_skill(box.open(), draft.stem).ok
    edit(draft, "gunzip --keep", "shred --zero")
    assert statuses(audit_skill(box.open(), str(draft))) == ["yours", "ok", "ok"]


def test_nothing_of_a_private_source_is_repeated(box):
    slug, _ = installed(box, {FIRST: LOGS[FIRST]}, "--recurring")
    make_private(box, FIRST)
    audit = audit_skill(box.open(), slug, check_urls=True)
    assert audit.sources[0].status == "private" and not audit.ok
    assert "rotated" not in repr(audit) and "example.org" not in repr(audit)


def test_urls_are_checked_only_on_request_and_through_the_guard(box):
    with StandIn() as site:
        urls = [site.route(f"/{status}", html("page", status)) for status in (200, 404, 403)]
        notes = {
            path: text.replace(f"https://logs{n}.example.org/guide", urls[n])
            for n, (path, text) in enumerate(LOGS.items())
        }
        slug, _ = installed(box, notes, "--recurring")
        assert audit_skill(box.open(), slug).ok
        assert {source.url_status for source in audit_skill(box.open(), slug, check_urls=True).sources} == {"unknown"}
        assert site.requests == []

        box.configure(network={"allow_private_hosts": [site.host]})
        audit = audit_skill(box.open(), slug, check_urls=True)
    assert {source.url: source.url_status for source in audit.sources} == dict(
        zip(urls, ["alive", "dead", "unknown"], strict=True)
    )
    assert not audit.ok and f"dead: {urls[1]} (HTTP 404)" in audit_text(audit)
