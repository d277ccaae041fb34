from hypothesis import given
from hypothesis import strategies as st

from vault_schema.skill import (
    CitedLines,
    Provenance,
    escape_arguments,
    name_fault,
    parse_skill,
    render_skill,
    skill_name,
    unescape_arguments,
)

EDITED = """\ufeff---
description: >
  Do it.
  Use when asked.
name: do-it
---
# Do it

## inputs
* `<host>`: the server, like `a.test` or `b.test`

1) Log in.
   **Source:** [[Notes/Log in|login]] L3-5, L9, [odd](a%23b.md) L2
2) Write the file:
   ```
   ## Sources
   ```
   Source: [[Other]]

## Sources
* [[Notes/Log in|login]] - https://x.test/a?b=1
* [[Other]]

<!-- amem:skill/1 hash:0123456789abcdef -->
""".replace("\n", "\r\n")


def test_a_text_that_the_user_restyled_reads_back():
    document = parse_skill(EDITED)
    assert (document.name, document.description, document.title) == ("do-it", "Do it. Use when asked.", "Do it")
    assert document.inputs == {"<host>": ["a.test", "b.test"]}
    assert [step.citations for step in document.steps] == [
        [CitedLines("Notes/Log in", 3, 5), CitedLines("Notes/Log in", 9, 9), CitedLines("a#b", 2, 2)],
        [CitedLines("Other", 0, 0)],
    ]
    assert document.sources == [Provenance("Notes/Log in", "https://x.test/a?b=1"), Provenance("Other", "")]
    assert "amem:skill" not in document.body


@given(st.text(alphabet=st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1))
def test_any_description_stays_one_property(description):
    document = parse_skill(render_skill("x", f"Do {description}", "# X"))
    assert list(document.properties) == ["name", "description"]
    assert document.description == " ".join(f"Do {description}".split())


@given(st.lists(st.sampled_from(["$", "1", "ARGUMENTS", "a", " "])).map("".join))
def test_escaping_is_reversible(text):
    assert unescape_arguments(escape_arguments(text)) == text


@given(st.text())
def test_any_text_gives_a_valid_name_or_none(text):
    assert not skill_name(text) or name_fault(skill_name(text)) is None


def test_names():
    assert skill_name("Créer l'été, vite!") == "creer-lete-vite"
    assert name_fault("synced")
