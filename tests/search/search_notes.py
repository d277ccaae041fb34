"""Notes for the search tests."""

import random

SUBJECTS = {
    "car": "engine brake clutch tyre gearbox exhaust radiator piston",
    "bread": "flour yeast dough oven crust knead starter loaf",
    "garden": "compost seedling mulch prune weed soil trellis hedge",
    "sailing": "mast rudder keel anchor harbour tack halyard buoy",
    "piano": "chord scale pedal octave tempo sonata arpeggio metronome",
    "database": "index query schema replica vacuum rollback shard cursor",
}
_EVERYDAY = [
    f"{start}{end}" for start in ("bal", "cor", "dun", "fen", "gol", "hup") for end in ("ab", "ik", "om", "ux")
]


def subject_notes(each=12):
    """Notes on six subjects. Every third one never names its subject, and only shares its vocabulary."""
    rng = random.Random(5)
    return {
        f"{subject}-notes/n{number}.md": " ".join(
            [*([subject] if number % 3 else []), *rng.choices(vocabulary.split(), k=14), *rng.sample(_EVERYDAY, 2)]
        )
        + "\n"
        for subject, vocabulary in SUBJECTS.items()
        for number in range(each)
    }


def search(box, query, *flags):
    return box.json("recall", "--no-log", *flags, query)


def paths(box, query, *flags):
    return [hit["path"] for hit in search(box, query, *flags)["results"]]
