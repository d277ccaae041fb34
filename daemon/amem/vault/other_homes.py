"""Two homes that generate into one vault notice each other by Suggestions.md, and one stands back.

Nothing in the vault names a home. Each remembers the stamp that it last saw on that file. One foreign stamp may be a
restore or a move, and is written over. Another soon after means that a second home is at work.
"""

import time
from dataclasses import asdict, dataclass, fields
from datetime import date

from amem.errors import AmemError
from amem.home.files import load_record, read_text, save_record
from amem.home.home import Home
from amem.vault.rules import SUGGESTIONS_FILE
from vault_schema.stamp import read_stamp

_DAY = 86_400
_SIGNS_TO_STAND_BACK = 2
_MOST_DAYS = 7


@dataclass
class _Sightings:
    stamp: str = ""
    signs: int = 0  # how often another home has written the file
    at: float = 0  # when it last had

    @property
    def until(self) -> float:
        """How long the signs hold. More of them earn more trust, but a home that has gone is not awaited for ever."""
        days = self.signs - 1 if self.signs >= _SIGNS_TO_STAND_BACK else 0.5
        return self.at + _DAY * min(days, _MOST_DAYS)


def stands_back(home: Home) -> bool:
    seen = _load(home)
    return seen.signs >= _SIGNS_TO_STAND_BACK and seen.at - _DAY < time.time() < seen.until


def other_home_notice(home: Home) -> str | None:
    if not (home.config.generate and stands_back(home)):
        return None
    return (
        "Another amem home generates in this vault, so this one stands back and only indexes. It takes over if the "
        f"other writes nothing until {date.fromtimestamp(_load(home).until)}, or when you run `amem init` or change a "
        "skill here. To settle it, set `generate: false` in one of them."
    )


def look_for_other_home(home: Home) -> None:
    """Before a pass writes."""
    seen, stamp, now = _load(home), _stamp(home), time.time()
    if stamp and stamp != seen.stamp:
        # A home that has just tried to take over gives way again at the first sign.
        is_recent = now < seen.until + (_DAY if seen.signs >= _SIGNS_TO_STAND_BACK else 0)
        _save(home, _Sightings(stamp, seen.signs + 1 if is_recent else 1, now))


def note_own_writing(home: Home) -> None:
    seen = _load(home)
    _save(home, _Sightings(_stamp(home), seen.signs, seen.at))


def take_over(home: Home) -> None:
    """The owner is using this home, so the other one is to give way."""
    _save(home, _Sightings(_stamp(home)))


def _stamp(home: Home) -> str:
    """Of amem's newest text, which lies beside the file if that was edited."""
    for name in (SUGGESTIONS_FILE.replace(".md", ".new.md"), SUGGESTIONS_FILE):
        try:
            if stamp := read_stamp(read_text(home.output / name)):
                return stamp.hash
        except AmemError:
            continue
    return ""


def _load(home: Home) -> _Sightings:
    record = load_record(home.path / "other-homes.json")
    return _Sightings(**record) if record.keys() == {field.name for field in fields(_Sightings)} else _Sightings()


def _save(home: Home, seen: _Sightings) -> None:
    if seen != _load(home):
        with home.lock():
            save_record(home.path / "other-homes.json", asdict(seen))
