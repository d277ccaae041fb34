"""Where an embedding model's files are: in the user's folder, or downloaded from a hub. Imports nothing heavy."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from amem.errors import Unavailable
from amem.home.home import Home

# The quantised file first: it is a quarter of the size, and loads and runs faster.
MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
POOLING_FILE = "1_Pooling/config.json"
SETTING = "`search.embedding_model` in config.yaml"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class ModelFiles(NamedTuple):
    folder: Path
    weights: Path


def model_identity(home: Home) -> str:
    """Changes when the notes must be embedded again."""
    settings = home.config.search
    status = files.weights.stat() if (files := _files_in(model_folder(home))) else None
    return json.dumps([settings.embedding_model, settings.passage_prefix, status and (status.st_size, status.st_mtime)])


def model_folder(home: Home) -> Path:
    """A hub model is downloaded into the home, but not into cache/, which is emptied when a note turns private."""
    name = home.config.search.embedding_model
    return home.path / "models" / name.replace("/", "--") if _is_hub_name(home) else home.expand(name)


def find_model(home: Home, *, download: bool) -> ModelFiles:
    name, folder = home.config.search.embedding_model, model_folder(home)
    if not _files_in(folder) and _is_hub_name(home):
        if not download:
            raise Unavailable(f"The embedding model {name} is not downloaded.", "Run `amem sync`.")
        download_model(name, folder)
    if files := _files_in(folder):
        return files
    raise Unavailable(f"{folder} is no folder with a {TOKENIZER_FILE} and a model.onnx.", f"Correct {SETTING}.")


def download_model(name: str, folder: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    files = hub.list_repo_files(name)
    weights = next((file for file in MODEL_FILES if file in files), None)
    if weights is None or TOKENIZER_FILE not in files:
        raise Unavailable(f"{name} has no ONNX model with a {TOKENIZER_FILE}.", f"Name one that has in {SETTING}.")
    # The tokenizer comes last, as the sign that the download is complete.
    for file in (POOLING_FILE, f"{weights}_data", weights, TOKENIZER_FILE):
        if file in files:
            hub.hf_hub_download(name, file, local_dir=folder)


def _is_hub_name(home: Home) -> bool:
    name = home.config.search.embedding_model
    return _HUB_NAME.fullmatch(name) is not None and not home.expand(name).is_dir()


def _files_in(folder: Path) -> ModelFiles | None:
    weights = next((folder / name for name in MODEL_FILES if (folder / name).is_file()), None)
    return ModelFiles(folder, weights) if weights and (folder / TOKENIZER_FILE).is_file() else None
