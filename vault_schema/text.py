"""Bytes as people save them, turned into text with true line numbers."""

import codecs
import re
from bisect import bisect_right

_BOMS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE_BYTES = 4096
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


class FormatError(ValueError):
    """Text that is not what it should be. `line` is 1-based, where it is known."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line


def decode(data: bytes) -> str:
    """Text with `\\n` line ends from UTF-8, UTF-16, UTF-32 or Windows-1252. Raises FormatError for binary data."""
    encoding = next((name for bom, name in _BOMS if data.startswith(bom)), None) or _utf16_without_bom(data)
    if encoding and encoding != "utf-8-sig":
        text = data.decode(encoding, "replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            # Only the stray bytes are read as Windows-1252, so the UTF-8 around them survives.
            text = data.decode("utf-8-sig", "surrogateescape").translate(_STRAY_BYTES)
    if "\0" in text:
        text = text.rstrip("\0")
        sample = text[:_SAMPLE_BYTES]
        if len(_CONTROL.findall(sample)) * 50 > len(sample) or not text:
            raise FormatError("holds binary data, not text")
        text = text.replace("\0", "\ufffd")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _utf16_without_bom(data: bytes) -> str | None:
    sample = data[:_SAMPLE_BYTES]
    if b"\0" not in sample:
        return None
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) * 5 < len(sample) or min(even, odd) * 10 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def squeeze(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(text.split())


class LineMap:
    """Line numbers for offsets into a text, or into its UTF-8 bytes."""

    def __init__(self, text: str | bytes, first_line: int = 1) -> None:
        breaks = re.finditer("\n", text) if isinstance(text, str) else re.finditer(b"\n", text)
        self._starts = [found.end() for found in breaks]
        self._first_line = first_line

    def line(self, offset: int) -> int:
        return self._first_line + bisect_right(self._starts, offset)
