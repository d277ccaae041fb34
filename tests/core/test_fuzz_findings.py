"""Inputs that once broke a parser, and a quick seeded search for more."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.parser_properties import check_parsers

FOUND = [b"---\ncrea\x9bed: 2026-04-11\n---\n# Find\n", b"1. "]
PIECES = [
    "---\n",
    "\n",
    "a: ",
    "- ",
    "1. ",
    "> ",
    "    ",
    "```",
    "`",
    "[[",
    "]]",
    "](",
    ")",
    "|",
    "# ",
    "<!--",
    "$",
    '"',
]
PIECES += ["\\ud800", "é", "学", "&a ", "*a", "{", "[", "? ", "title: ", "sources:", "## Sources\n", "Run it. ", "\t"]


@pytest.mark.parametrize("data", FOUND)
def test_what_the_fuzzer_found(data):
    check_parsers(data)


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_odd_markdown(text):
    check_parsers(text.encode())
    check_parsers(f"---\n{text}\n---\n".encode())
