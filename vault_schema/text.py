"""Bytes turned into text, with true line numbers."""

from bisect import bisect_right
from itertools import accumulate
from typing import Literal


class FormatError(ValueError):
    """Text that is not what it should be. `line` is 1-based, where it is known."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line


class EncodingError(FormatError):
    """Bytes that are not UTF-8 text."""

    def __init__(self) -> None:
        super().__init__("is not UTF-8 text; save it as UTF-8")


def decode(data: bytes, errors: Literal["strict", "replace"] = "strict") -> str:
    """UTF-8 with `\\n` line ends. Raises EncodingError for binary data, UTF-16 and, if strict, a stray byte."""
    if b"\0" in data:
        raise EncodingError
    try:
        text = data.decode("utf-8", errors).removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise EncodingError from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def squeeze(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(text.split())


class LineMap:
    """Line numbers for offsets into a text, or into its UTF-8 bytes."""

    def __init__(self, text: str | bytes, first_line: int = 1) -> None:
        lines = text.split("\n") if isinstance(text, str) else text.split(b"\n")
        self._starts = list(accumulate([len(line) + 1 for line in lines[:-1]]))
        self._first_line = first_line

    def line(self, offset: int) -> int:
        return self._first_line + bisect_right(self._starts, offset)
