"""Fuzzes our parsers with atheris, starting from the sample vault and the stored homes. Flags go to libFuzzer.

Add what it finds to FOUND in tests/core/test_fuzz_findings.py.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import atheris

REPOSITORY = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(REPOSITORY / "tests"))

with atheris.instrument_imports(include=["amem", "vault_schema"]):
    from core.parser_properties import check_parsers


def main() -> None:
    corpus = Path(tempfile.mkdtemp(prefix="amem-fuzz-"))
    seeds = (file for root in ("sample_vault", "tests/promises/homes") for file in (REPOSITORY / root).rglob("*.*"))
    for number, file in enumerate(filter(Path.is_file, seeds)):
        shutil.copyfile(file, corpus / str(number))
    atheris.Setup(
        [*sys.argv, "-max_len=3000", "-timeout=20", f"-artifact_prefix={corpus}/", str(corpus)], check_parsers
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
