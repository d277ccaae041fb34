"""Notes that share a subject more than a procedure, told as people tell them."""

import pytest
from amem.skills.compose.wording import as_title, impersonal

from compose.workbench import Bench, code_lines, how_to, titles

BUILD = how_to(
    "Compile the lua interpreter",
    ("Compile the sources:", "gcc onelua.c -lm\n./a.out -v"),
    ("Move the result into place:", "mv a.out ~/bin/lua53"),
    ("Start a script:", "lua53 hello.lua"),
)
OTHER_BUILD = how_to(
    "Compile the lua formatter",
    ("Fetch its repository:", "git clone https://code.test/fmt.git\nmake formatter"),
    ("Compile the helper:", "gcc -shared helper.c"),
    ("Start the formatter:", "lua53-format --check ."),
)


def main_steps(skill):
    return skill.text.partition("## Steps")[2].partition("\n## ")[0]


def test_another_builds_steps_are_not_spliced_in(box):
    notes = {"a.md": BUILD, "b.md": OTHER_BUILD, "c.md": BUILD.replace("Compile the lua", "Compile a lua") + "Done.\n"}
    skill = Bench(box, notes).compose()
    assert "git clone" not in main_steps(skill)
    assert "lua53-format" not in main_steps(skill)
    assert "git clone" in skill.text + "".join(skill.references.values())


def test_the_note_that_the_title_names_leads(box):
    listing = how_to(
        "Use the cloud instances command",
        ("List them all:", "gcloud compute instances list"),
        ("Show the zones:", "gcloud compute zones list"),
        ("Show the disks:", "gcloud compute disks list"),
    )
    tagging = how_to(
        "Tag machines for a cost report",
        ("This command will update one machine:", "gcloud compute instances update box --update-labels team=a"),
        ("List the tagged ones:", "gcloud compute instances list --filter labels.team:a"),
    )
    skill = Bench(box, {"a.md": listing, "b.md": tagging}).compose(title="Tag machines for a cost report")
    assert titles(skill)[0] == "Update one machine"
    assert "--update-labels" in code_lines(skill.text)[0]


def test_a_query_gets_the_command_that_sends_it(box):
    query = "{ shelf(room: 4) { books { title author year } } }"
    shown = f"# Query the library API\n\nHere's a GraphQL query that lists a shelf.\n\n```graphql\n{query}\n```\n"
    sent = f"# Call it from a shell\n\n```bash\ncurl https://books.test/graphql -d '{query}'\n```\n\n"
    sent += f"Encode the query:\n\n```graphql\n{query.replace('4', '5')}\n```\n"
    assert "curl https://books.test" in main_steps(Bench(box, {"a.md": shown, "b.md": sent}).compose())


@pytest.mark.parametrize(
    ("section", "title"),
    [
        ("```bash\nmake viewer\n```", "Build `viewer`"),
        ("```bash\ngcc -O2 viewer.c -lm\n```", "Compile `viewer.c`"),
        ("## --since\n\n```bash\njournalctl --since today\n```", "Use `--since`"),
        ("## In tox.ini\n\n```ini\n[tox]\nenvlist = py312\n```", "Edit `tox.ini`"),
        ("I confirmed that they were working using `host -t MX a.test`:\n\n```bash\nhost -t MX a.test\n```", "Check"),
        ("Here's a shell script that tidies up.\n\n```bash\nfor f in *.o; do\n  unlink $f\ndone\n```", "Use the shell"),
    ],
)
def test_titles_name_something(box, section, title):
    note = how_to("Notes on the viewer", ("Install the headers:", "brew install sdl2")) + section + "\n"
    assert titles(Bench(box, {"a.md": note}).compose())[1].startswith(title)


def test_a_title_of_two_jobs_is_an_order_throughout():
    assert as_title("Removing a commit and force pushing it") == "Remove a commit and force push it"


def test_a_sentence_does_not_repeat_its_title_and_a_musing_explains_nothing(box):
    note = how_to(
        "Publish the book",
        ("Build the pages by running this in the folder that has the chapters in it:", "mdbook build"),
        ("To upload one chapter, pass `--only`. Capitals don't work for some reason.", "bookctl push --only intro"),
    )
    text = Bench(box, {"a.md": note}).compose().text
    assert text.partition("## Steps")[2].count("Build the pages") == 1
    assert "`--only`" in text
    assert "for some reason" not in text


def test_a_list_that_explains_the_code_is_no_steps(box):
    note = how_to("Mirror a site", ("Install it:", "brew install wget"), ("Copy the site:", "wget -m -np a.test"))
    note += "Two things matter:\n\n1. Use `-m` to follow every link.\n2. Use `-np` to stay below the start.\n"
    skill = Bench(box, {"a.md": note}).compose()
    assert len(skill.steps) == 2
    assert "stay below the start" in skill.text


def test_two_ways_to_do_one_step_are_one_step(box):
    note = "# Lint a project\n\nAdd this to `setup.cfg`:\n\n```ini\n[lint]\nwidth = 99\n```\n\n"
    note += "If I had a `lint.toml` I would add this instead:\n\n```toml\nwidth = 99\n```\n\n"
    note += "Check the code:\n\n```bash\nruff check\n```\n"
    skill = Bench(box, {"a.md": note}).compose()
    assert len(skill.steps) == 2
    assert "Or, in `lint.toml`:" in skill.text


STORY = """# Giving a Shelfhost site its own subdomain

I wanted my reading list at `books.marlow.org`.

I started by pointing the `CNAME` for `books.marlow.org` at `sites.shelfhost.com`.

Then I opened the Domains page and told it about my new name.

I enabled the "Force HTTPS" option here:

![The option](https.png)
"""


def test_a_story_keeps_its_steps_and_loses_its_domain(box):
    bench = Bench(box, {"a.md": STORY})
    skill = bench.compose()
    steps = main_steps(skill)
    assert steps.index("Point the") < steps.index("Open the Domains page and tell it") < steps.index("Force HTTPS")
    assert "`<domain>` at `sites.shelfhost.com`" in steps
    assert "marlow" not in steps + skill.description
    assert bench.grade(skill.text).grounding == 1


def test_a_purpose_before_the_author_stays():
    assert impersonal("To get mail to work I had to run this:", as_order=True) == "To get mail to work, run this:"


def test_a_download_and_a_bucket_that_recur_are_inputs(box):
    note = how_to(
        "Share a table",
        ("Fetch it:", "wget https://data.test/2020/rain-0042.csv"),
        ("Create a place for it:", "store create ann-public-bucket"),
        ("Upload it:", "store put ann-public-bucket rain-0042.csv"),
    )
    bench = Bench(box, {"a.md": note})
    skill = bench.compose()
    assert code_lines(skill.text) == ["wget <csv-url>", "store create <bucket>", "store put <bucket> <csv-file>"]
    assert bench.grade(skill.text).grounding == 1


def test_a_description_does_not_ask_for_every_mention_of_a_company_or_common_tool(box):
    steps = ("Look the record up at Google:", "dig TXT a.test"), ("Sign the zone:", "zonesign a.test")
    notes = {"a.md": how_to("Sign a zone", *steps), "b.md": how_to("Signing zones", *steps) + "Done.\n"}
    keywords = Bench(box, notes).compose().description.partition("mentions")[2]
    assert "zonesign" in keywords
    assert "Google" not in keywords
    assert "dig" not in keywords


def test_the_gate_notices_a_step_from_another_procedure(box):
    notes = {"a.md": BUILD, "b.md": OTHER_BUILD, "c.md": BUILD.replace("Compile the lua", "Compile a lua") + "Done.\n"}
    bench = Bench(box, notes)
    skill = bench.compose()
    stray = "### 4. Fetch it\n\n```bash\ngit clone https://code.test/fmt.git\n```\n\nSource: [[b]] L3-8\n"
    mixed = bench.grade(skill.text.replace(main_steps(skill), f"{main_steps(skill)}\n{stray}"), skill.references)
    assert bench.grade(skill.text, skill.references).completeness == 1
    assert mixed.completeness < 0.7
    assert any("step 4 belongs to another" in reason for reason in mixed.reasons)


def test_the_gate_notices_notes_with_no_procedure_in_common(box):
    bench = Bench(box, {"a.md": BUILD, "b.md": STORY})
    skill = bench.compose()
    assert any("no other note shares" in reason for reason in bench.grade(skill.text, skill.references).reasons)


def test_the_gate_notices_a_skill_that_keeps_little_of_its_note(box):
    # The composer reads nothing under this heading, so its own plan cannot show the loss.
    note = how_to("Tune the cache", ("Stop it:", "systemctl stop cache"), ("Start it:", "systemctl start cache"))
    rest = "docker pull redis", "docker volume create hot", "docker network create inner", "docker compose up"
    note += "## Next steps\n\n" + "".join(f"```bash\n{command}\n```\n\n" for command in rest)
    bench = Bench(box, {"a.md": note})
    grade = bench.grade(bench.compose().text)
    assert grade.completeness < 0.7
    assert any("% of the steps of a.md" in reason for reason in grade.reasons)
