"""An attribution set on beekeeping, written and labelled by a model. The people, sites and figures are invented."""

from typing import NamedTuple


class Article(NamedTuple):
    title: str
    authors: list[str]
    url: str
    text: str


class Draft(NamedTuple):
    text: str
    explicit: set[str]
    traceable: set[str]


ARTICLES = {
    "mites": Article(
        "Counting Mites Without Killing Bees: A Field Comparison",
        ["Ingrid Halvorsen"],
        "https://apiary.example/notes/counting-mites",
        """Every beekeeper needs to know the mite load of each colony before deciding to treat. We compared three
methods on forty hives through one season.

The sugar roll takes 300 bees from a brood frame, dusts them with icing sugar and shakes the mites through a
mesh lid. The bees walk back into the hive. It found 91 percent of the mites that an alcohol wash found.
However, the method fails in humid weather, because the sugar clumps and the mites stay on.

A sticky board under the hive is the least work and the least use. A count on a board tells you how many
mites died, not how many are still feeding. Ants carry off part of the evidence overnight.

Treat when a sample shows more than three mites in a hundred bees. Sample again a fortnight later, since a
treatment that failed looks just like one that worked.
""",
    ),
    "swarming": Article(
        "Swarming",
        [],
        "https://beeschool.example/course/swarming",
        """Swarming is how a colony reproduces. In late spring the old queen leaves with about half of the workers, and
those who stay raise a new queen from the cells that she left.

Before departure the workers put their queen on a diet. They chase her round the comb and feed her less,
until she has lost a third of her weight and is light enough to fly. A slim queen in May is therefore a
warning.

The swarm hangs in a cluster near the old hive while scouts inspect cavities. Each scout dances for the site
that she found, and dances longer for a better one. The swarm moves once enough scouts gather at one site.

Clipping a wing does not prevent swarming. It only delays the swarm until the first virgin queen emerges.
""",
    ),
    "winter": Article(
        "Why Damp Kills More Colonies Than Cold",
        ["Tobias Renner"],
        "https://apiary.example/notes/damp-and-cold",
        """A winter cluster burns honey and breathes out water, about a litre for every kilo and a half that it eats.
The vapour rises, meets a cold lid, condenses and drips back on the bees. Dry bees survive almost any frost,
while wet bees die in a mild one.

The usual answer is a vent at the top, which lets the heat out with the moisture. I prefer what I call the
warm ceiling rule: insulate the roof more heavily than the walls, so that water condenses on the sides and
runs down harmlessly.

Tilt the hive a little forward so that the water drains from the entrance. Note that this only works if the
floor is solid and the entrance is kept clear of dead bees.
""",
    ),
    "queens": Article(
        "Raising Queens in a Small Apiary",
        ["Tobias Renner"],
        "https://apiary.example/notes/raising-queens",
        """You do not need a hundred colonies to raise good queens. You need one strong colony, young larvae and a
calendar.

Graft larvae that are less than a day old. Older ones have already been fed as workers and become poor
queens with small ovaries. I lift them with a damp sable paintbrush, size triple zero, which hurts fewer
than a steel tool.

The cell builder should be crowded, queenless and well fed. Ten days after grafting, move each sealed cell
to its own mating box, because the first queen to emerge will sting her sisters through the walls of their
cells.

Mating needs drones, and drones need weeks to mature. Do not graft before you see drone brood with purple
eyes.
""",
    ),
    "forage": Article(
        "The June Gap and What to Plant for It",
        ["Amara Okonjo"],
        "https://hedgerow.example/june-gap",
        """Between the end of the spring blossom and the start of the summer flowers comes a shortage of nectar.
Colonies are at their largest just then, and a big colony can starve in a week of fine weather.

Our scales at Wexcombe Farm showed hives losing 640 grams a day while the fields around them were green.
Green is not food. A lawn is a desert with good manners.

Cotoneaster, phacelia and borage all flower in the gap. Sow phacelia in three batches, a fortnight apart.
One mature lime tree gives as much nectar as an acre of meadow, although it yields only in warm and humid
weather.
""",
    ),
    "honey": Article(
        "Water Content and Fermentation in Stored Honey",
        ["Lucia Ferrante", "Piet Joubert"],
        "https://foodlab.example/papers/honey-water",
        """Honey keeps because it holds too little water for yeast to grow. Above 18.6 percent of water, wild yeasts
wake and the honey ferments in the jar.

Granulation makes matters worse. As glucose forms crystals it gives up water to the syrup that remains, so a
jar that was safe when liquid may spoil after it sets. The top layer turns wet and smells of wine.

Measure each bucket with a refractometer before bottling. Capped comb is usually ripe, but not always: in a
damp summer bees will seal honey that is still too thin.
""",
    ),
    "smoke": Article(
        "Smoke",
        [],
        "https://beeschool.example/course/smoke",
        """Smoke calms a colony in two ways. It masks the alarm scent of the guards, which smells of bananas, so that
their warning never spreads. It also sends the workers to the open cells to fill up on honey.

Use cool, white smoke from dry grass, rotten wood or sacking. Give two puffs at the entrance and wait a
minute before you lift the lid. Too much smoke drives the queen off the comb and taints the honey.
""",
    ),
    "robbing": Article(
        "Stopping Robbing at the Entrance",
        ["Mei Tanaka"],
        "https://urbanhives.example/robbing",
        """When nectar runs out, strong colonies raid weak ones. Robbers find the entrance by its smell, while
residents find it by memory. A screen exploits the difference: the odour pours out through mesh at the
bottom, where the thieves keep trying, and the real door is moved to the top, where only the home bees learn
to look.

We built one from scrap and named it the Foxgate. It cut our autumn losses from seven colonies to one.

Feed only at dusk, and never spill syrup in the apiary. Once robbing has begun, a wet sheet over the hive
buys an hour.
""",
    ),
    "comb": Article(
        "Old Comb and Colony Health",
        ["Piet Joubert"],
        "https://foodlab.example/papers/old-comb",
        """Each bee that is reared in a cell leaves its cocoon behind. Over the years the lining thickens, the cell
narrows, and the bees that hatch from it are smaller. The wax also soaks up pesticides and spores like a
sponge.

Replace a fifth of the brood frames each spring, starting with the darkest. Hold a frame up to the sun: if
no light comes through, melt it down. Mark the top bar with the year so that you need not guess.
""",
    ),
}

DRAFTS = {
    "autumn-checklist": Draft(
        """# Autumn in the club apiary

Start with the mites. Ingrid Halvorsen has tried the ways of testing, and we follow her advice. Do not rely
on the tray.

Weak colonies get raided at this time of year. Raiders locate a hive by smell, but the residents go by
memory, so we fit a mesh screen that lets the odour out at the bottom and puts the true door at the top.

Then wrap up. We keep to the warm ceiling rule on every hive. Bring your own smoke and gloves, and expect no
swarming.

Check the harvest too: anything over 18.6 percent goes for mead. See hedgerow.example for next year's seed
order.
""",
        {"mites", "forage"},
        {"robbing", "winter", "honey"},
    ),
    "spring-talk": Draft(
        """# Notes for the spring talk

Ask everyone to read the "Smoke" chapter first. Frames come next [1], and then breeding [2].

My favourite fact: before they leave, the workers slim the queen down, chasing her about and feeding her
less, so that she drops a third of her weight and can fly.

On testing, remind them that a count on a board tells you how many mites died. Finish with the scales that
showed a loss of 640 grams in one day.

## References

1. Joubert, P. Old comb and colony health.
2. https://apiary.example/notes/raising-queens?utm_source=club
3. Langstroth, L. (1853). The Hive and the Honey-Bee.
""",
        {"smoke", "comb", "queens"},
        {"swarming", "mites", "forage"},
    ),
    "first-year": Draft(
        """# What my first year taught me

I bought a second-hand Foxgate and never used it. I read Tobias Renner's article on raising queens and never
dared to.

My honey spoiled. It was fine while it ran, but when the glucose crystallised it released water into the
remaining syrup, and by Christmas the top of each jar was wet and smelled like wine.

The frames that came with the hive were black. Generations of cocoons had lined the cells until they were
narrow, and my bees hatched small.
""",
        {"queens"},
        {"robbing", "honey", "comb"},
    ),
    "club-welcome": Draft(
        """# Welcome to the club

We meet on Saturdays from spring to autumn. You will learn to light a smoker, open a hive, find the queen
and tell brood from honey. Most colonies are calm in fine weather, and a little smoke helps with the rest.

Swarming keeps us busy in May, mites in August, and the cold in winter. Every beekeeper loses a colony
sooner or later. Speakers have included Tobias Renner, and many of us keep apiary.example and
beeschool.example open all season.

Members may borrow the extractor, and buy frames, wax and jars at cost. Bring water, boots and something for
lunch.
""",
        set(),
        set(),
    ),
}
