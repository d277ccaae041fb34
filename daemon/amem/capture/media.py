"""What ffmpeg can tell of a video file: its details, its subtitle tracks and its distinct frames."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

from amem.errors import AmemError, Unavailable
from amem.text.escaping import visible

# Real containers only: a playlist under a video's name would make ffmpeg read other files or the network.
_INPUT = ("-protocol_whitelist", "file", "-format_whitelist", "mov,matroska,avi,ogg,flv,mpegts,mpeg,asf")
_THUMBNAIL = (160, 90)
_MOST_SAMPLES = 600
_FRAME_WIDTH = 1280
# A pixel has changed if a colour differs by this much; the shares are of all pixels.
_CHANGED_LEVELS = 24
_STILL_SHARE = 0.004
_MOVED_SHARE = 0.2


class MediaFile:
    def __init__(self, path: Path, name: str, deadline: float) -> None:
        self._input = (*_INPUT, "-i", f"file:{path}")
        self._name, self._deadline = name, deadline
        details = json.loads(self._run("ffprobe", *self._input, "-of", "json", "-show_format", "-show_streams"))
        self.streams: list[dict[str, Any]] = details.get("streams", [])
        self.tags = {key.lower(): value for key, value in details["format"].get("tags", {}).items()}
        self.seconds = float(details["format"].get("duration") or 0)

    def subtitle_tracks(self) -> dict[str, int]:
        """The first text track of each language."""
        texts = ("subrip", "webvtt", "mov_text", "ass", "ssa", "text")
        tracks: dict[str, int] = {}
        for stream in self.streams:
            if stream.get("codec_name") in texts:
                tracks.setdefault(stream.get("tags", {}).get("language", ""), stream["index"])
        return tracks

    def subtitles(self, track: int) -> bytes:
        return self._run("ffmpeg", *self._input, "-map", f"0:{track}", "-f", "webvtt", "-")

    def key_frames(self, most: int) -> list[tuple[float, bytes]]:
        """Each as the second at which it appears, and a JPEG."""
        if not most or not any(stream.get("codec_type") == "video" for stream in self.streams):
            return []
        step = max(0.5, self.seconds / _MOST_SAMPLES) if self.seconds else 2
        width, height = _THUMBNAIL
        sampling = ("-vf", f"fps={1 / step}:round=up,scale={width}:{height}:flags=area", "-frames:v", _MOST_SAMPLES)
        raw = self._run("ffmpeg", *self._input, "-an", *sampling, "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
        samples = np.frombuffer(raw, np.uint8).reshape(-1, height * width, 3)
        frames = [(shot.start * step, self._jpeg(_middle(shot) * step)) for shot in distinct_shots(samples, most)]
        return [(seconds, jpeg) for seconds, jpeg in frames if jpeg]

    def _jpeg(self, seconds: float) -> bytes:
        picture = ("-frames:v", 1, "-vf", f"scale='min({_FRAME_WIDTH},iw)':-2", "-q:v", 4, "-pix_fmt", "yuvj420p")
        return self._run("ffmpeg", "-ss", seconds, *self._input, *picture, "-flags", "bitexact", "-f", "mjpeg", "-")

    def _run(self, program: str, *arguments: object) -> bytes:
        command = [program, "-v", "error", *map(str, arguments)]
        seconds = max(0.001, self._deadline - time.monotonic())
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds)
        except FileNotFoundError:
            raise Unavailable(f"Reading a video needs {program}.", "Install ffmpeg.") from None
        except subprocess.TimeoutExpired:
            raise too_slow(self._name) from None
        if done.returncode:
            reason = visible(done.stderr.decode("utf-8", "replace")).strip().rpartition(": ")[2][-120:].rstrip(".")
            raise AmemError(f"{self._name} cannot be read as a video: {reason}.", "Check that it plays.")
        return done.stdout


def too_slow(name: str) -> AmemError:
    return AmemError(f"Reading {name} took too long.", "Raise `capture.max_seconds` in config.yaml.")


def distinct_shots(samples: Any, most: int) -> list[range]:
    """Up to `most` runs of similar samples that differ from each other. Long runs, such as slides, are preferred."""
    cuts = [at for at in range(1, len(samples)) if _changed(samples[at - 1], samples[at]) > _STILL_SHARE]
    shots = [range(start, end) for start, end in zip([0, *cuts], [*cuts, len(samples)], strict=True) if end]
    # Break ties by the reversed bits of the number, which spreads the picks over the whole video.
    order = sorted(range(len(shots)), key=lambda number: (-len(shots[number]), f"{number:012b}"[::-1]))
    chosen: list[range] = []
    for shot in (shots[number] for number in order):
        picture = samples[_middle(shot)]
        needed = _STILL_SHARE if len(shot) > 1 else _MOVED_SHARE
        is_black = picture.max() < _CHANGED_LEVELS
        if not is_black and all(_changed(picture, samples[_middle(other)]) > needed for other in chosen):
            chosen.append(shot)
        if len(chosen) == most:
            break
    return sorted(chosen, key=lambda shot: shot.start)


def _middle(shot: range) -> int:
    return shot[(len(shot) - 1) // 2]


def _changed(one: Any, other: Any) -> float:
    return float((np.abs(one.astype(np.int16) - other) > _CHANGED_LEVELS).any(axis=1).mean())
