import shutil

import pytest

from amem.distill.lexicon import Lexicon
from amem.home.home import Home
from amem.vault.vault import Vault
from distill.desk import Desk


@pytest.fixture(scope="session")
def word_frequencies(tmp_path_factory):
    """Building it takes a quarter of a second, so most tests start from a copy."""
    home = Home(tmp_path_factory.mktemp("lexicon"))
    with Vault(home) as vault:
        Lexicon(vault).zipf("bee")
    return home.cache / "word-frequencies.db"


@pytest.fixture
def desk(box, word_frequencies):
    (box.home / "cache").mkdir(exist_ok=True)
    shutil.copy(word_frequencies, box.home / "cache")
    return Desk(box)
