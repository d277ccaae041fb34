"""A sentence embedding model in ONNX form, from a model hub or a folder."""

import json
from functools import lru_cache

import numpy as np

from amem.errors import AmemError, Unavailable
from amem.home.home import Home
from amem.search.matrix import Floats, unit
from amem.search.model_files import POOLING_FILE, SETTING, TOKENIZER_FILE, ModelFiles, find_model, model_identity
from amem.text.secrets import redact

_MOST_TOKENS = 256
_PART_CHARS = 900
_MOST_PARTS = 8


class Embedder:
    def __init__(self, files: ModelFiles, prefixes: tuple[str, str], identity: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.identity = identity
        self._query_prefix, self._passage_prefix = (f"{prefix} " if prefix else "" for prefix in prefixes)
        tokenizer = Tokenizer.from_file(str(files.folder / TOKENIZER_FILE))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(files.weights), options, providers=["CPUExecutionProvider"])
        pooling = files.folder / POOLING_FILE
        self._pools_first = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        self.dimensions = len(self._embed(" ".join(["word"] * _MOST_TOKENS)))

    def embed_query(self, text: str) -> Floats:
        return self._embed(self._query_prefix + redact(text))

    def embed_note(self, title: str, body: str) -> Floats:
        """One vector for each part, since a model reads only a paragraph or two at a time."""
        parts = _parts(redact(body[: 2 * _PART_CHARS * _MOST_PARTS]))
        return np.stack([self._embed(f"{self._passage_prefix}{redact(title)}\n{part}") for part in parts])

    def _embed(self, text: str) -> Floats:
        """One text at a time: on a CPU, batches gain nothing, and their padding costs time and memory."""
        tokens = list(self._tokenizer.encode(text).ids)
        ids = np.array([[*tokens[:-1][: _MOST_TOKENS - 1], *tokens[-1:]]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run(None, {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()})
        named = dict(zip((output.name for output in self._session.get_outputs()), outputs, strict=True))
        states = named.get("sentence_embedding", outputs[0])[0].astype(np.float32)
        return unit(states if states.ndim == 1 else states[0] if self._pools_first else states.mean(axis=0))


def _parts(body: str) -> list[str]:
    parts = [""]
    for paragraph in filter(str.strip, body.split("\n\n")):
        for start in range(0, len(paragraph), _PART_CHARS):
            piece = paragraph[start : start + _PART_CHARS]
            if len(parts[-1]) > _PART_CHARS // 4 and len(parts[-1]) + len(piece) > _PART_CHARS:
                parts.append("")
            parts[-1] += f"{piece}\n"
    return parts[:_MOST_PARTS]


def load_embedder(home: Home, *, download: bool) -> Embedder:
    """The configured model. A search passes `download=False`, and so never touches the network."""
    settings = home.config.search
    name = settings.embedding_model
    try:
        files = find_model(home, download=download)
        return _open(files, (settings.query_prefix, settings.passage_prefix), model_identity(home))
    except ImportError as error:
        advice = f"Install amem with its `neural` extra, or empty {SETTING}."
        raise Unavailable(f"The embedding model needs the package {error.name}.", advice) from None
    except AmemError:
        raise
    except Exception as error:  # the hub client, tokenizers and onnxruntime share no narrower class
        reason = redact(str(error).strip().partition("\n")[0][:200].rstrip(".")) or type(error).__name__
        raise Unavailable(f"The embedding model {name} cannot be loaded: {reason}.", f"Check {SETTING}.") from None


_open = lru_cache(maxsize=1)(Embedder)
