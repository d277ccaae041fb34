import pytest

from amem.evidence.verify import check_claim

EVIDENCE = [
    "We chose DuckDB over SQLite for analytics.\n\n- The exporter does not support streaming\n- Restart `mysqld` after",
    "The read timeout is 30 seconds. The write timeout is 60 seconds.",
]


@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        ("The team chose DuckDB for analytics.", None),
        ("The exporter doesn't support streaming.", None),
        ("Restart MySQL after.", None),
        ("The write timeout is 60 seconds.", None),
        ("The team chose MongoDB for analytics.", "`MongoDB` is not in the cited text"),
        ("Mallory chose DuckDB for analytics.", "`Mallory` is not in the cited text"),
        ("The team chose SQLite for analytics.", "the cited text says the opposite"),
        ("The exporter supports streaming.", "the cited text says the opposite"),
        ("The read timeout is 60 seconds.", "the cited text says the opposite"),
    ],
)
def test_a_claim_keeps_the_names_and_the_sense_of_its_evidence(claim, fault):
    assert check_claim(claim, EVIDENCE) == fault
