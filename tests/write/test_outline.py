import pytest
from skills_ref.validator import validate_metadata

from amem.skills.gate.hazards import hazards
from vault_schema.skill import MAX_BODY_LINES, parse_skill
from write.workbench import FOLDERS, Bench, everything, how_to, outlined

STEPS = [("Stop the service:", "systemctl stop reportd"), ("Move the data:", "mv /srv/old /srv/new")]
NOTE = how_to("Move the reports", *STEPS)


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_style_of_note_gives_a_valid_outline_that_says_what_it_is(box, folder):
    outline = outlined(box, folder)
    document, grade = parse_skill(outline.text), outline.grade
    assert validate_metadata(document.properties) == [] and len(document.steps) >= 2
    assert (grade["passes"], grade["score"], grade["checked"]) == (
        True,
        0.8,
        "outline, commands verified, not reviewed",
    )
    assert "An outline" in outline.text and "/amem" in outline.text and len(document.sources) == 3


def test_the_best_note_keeps_its_order_and_words_and_the_others_add_what_differs(box):
    other = how_to("Moving reports", ("Halt it first:", STEPS[0][1]), ("Copy instead:", "rsync -a /srv/old/ /srv/new"))
    mine = NOTE + "Start it again:\n\n```bash\nsystemctl start reportd\n```\n"
    outline = outlined(box, {"Mine.md": mine, "Page.md": f"---\nsource: https://a.example/b\n---\n{other}"})
    steps = parse_skill(outline.text).steps
    titles = ["Stop the service:", "Move the data:", "Start it again:", "Where “Moving reports” differs:"]
    assert [step.title for step in steps] == titles
    assert [step.citations for step in steps[1::2]] == [[("Mine", 9, 13)], [("Page", 12, 16)]]
    assert "rsync -a" in steps[3].text and "Halt it first" not in outline.text


@pytest.mark.parametrize("number", ["1. ", "1 · ", "Step 1: ", "Étape 1 - ", ""])
def test_headings_become_the_steps_without_their_own_numbers(box, number):
    note = "".join(f"## {number}{words}\n\n```sh\n{command}\n```\n\n" for words, command in STEPS)
    steps = parse_skill(outlined(box, {"a.md": note}).text).steps
    assert [(step.number, step.title) for step in steps] == [(1, "Stop the service:"), (2, "Move the data:")]


@pytest.mark.parametrize("aside", ["I was glad to go home.", "If you enjoyed this, share it."])
def test_anecdote_and_furniture_go_and_the_owner_is_told_where(box, aside):
    opening = "[Home](https://a.example) | [Blog](https://a.example/b)\n\nI was bored on a rainy day.\n\n"
    closing = f"{aside}\n\n## Comments\n\nGreat post, thanks a lot for the tips!\n"
    outline = outlined(box, {"a.md": opening + NOTE.partition("\n\n")[2] + closing})
    assert not any(noise in outline.text for noise in ("Blog", "rainy", "glad", "enjoyed", "Great post", "Comments"))
    assert [omission.rpartition("line ")[2] for omission in outline.omissions] == ["1-3, 17-21"]


@pytest.mark.parametrize(
    "frame",
    ["> [!warning]\n> {}", "<aside>\n⚠️ {}\n\n</aside>", "```ad-warning\n{}\n```", "## Afterwards\n\nWell.\n\n{}"],
)
def test_a_warning_stays_however_it_is_set(box, frame):
    outline = outlined(box, {"a.md": NOTE + frame.format("Never do this during the export.")})
    assert "Never do this during the export." in outline.text and "aside" not in outline.text


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("````markdown\nUsage:\n```sh\nreportd -h\n```\n````", "````markdown\nUsage:\n```sh\nreportd -h\n```\n````"),
        ("```sh\n$ gem install a -v $(\n  gem list a | fzf\n)\n```", "\ngem install a -v $(\n  gem list a | fzf\n)\n"),
        ("```\n1. Noter le but\n2. Tout annuler\n3. Recommencer\n```", "2. Tout annuler"),
        ("```sh\n$ if true; then\n  reportd --once\nfi\n```", "if true; then\n  reportd --once\nfi\n"),
        ("```yaml:conf/App.yaml\na: 1\n```", "```yaml:conf/App.yaml\n"),
        ("Two writers clash. Avoid this. " + "It is a long story. " * 20, "Two writers clash. Avoid this."),
        ("Check:\n\n- [ ] the mount\n- [ ] the owner", "- the mount\n- the owner"),
        (
            '!!! tip "Disks"\n    Look first.\n\n    Then move.',
            '!!! tip "Disks"\n    Look first.\n\n    Then move.\n```',
        ),
        ("Clone [the template].\n\n[The template]: https://a.example/t", "the template (https://a.example/t)"),
        ("Then run `reportd\n--check` once.", "`reportd --check`"),
        ("## Limits\n\n- new sites only\n- never on Fridays", "- new sites only\n- never on Fridays"),
        ("## 3.1 Tidy\n\n```sh\nreportd --tidy\n```", "3.1 Tidy"),
        ("- Disks\n- [[Quotas]]\n  - 5 GB each", "- Disks\n- Quotas\n   - 5 GB each"),
        ("- If it is slow:\n  - [[Tuning]]\n  - [[Caches]]", "   - Tuning\n   - Caches"),
        ("- a\n  - b\n    ```\n    x = 1\n    ```\n    - under b\n  - beside b", "- under b\n- beside b"),
        ("Download [the key](https://a.example/k.asc) first.", "the key (https://a.example/k.asc)"),
    ],
)
def test_what_a_step_needs_stays_whole(box, written, kept):
    outline = outlined(box, {"a.md": f"{NOTE}{written}\n"})
    assert kept in outline.text and outline.passes


@pytest.mark.parametrize(("length", "references"), [(10, []), (200, ["references/opening.md"])])
def test_what_comes_before_the_first_command_stays(box, length, references):
    opening = (
        "## Why\n\n" + "It is cheap.\n\n" * length + "## The repository\n\nI forked https://a.example/r\n\n## Go\n\n"
    )
    outline = outlined(box, {"a.md": opening + NOTE.partition("\n\n")[2]})
    assert "I forked https://a.example/r" in everything(outline) and list(outline.references) == references


def test_numbered_headings_are_steps_though_their_text_is_prose(box):
    note = "".join(f"## Step {n}: The shelf\n\n" + "It is cheap.\n\n" * 15 for n in (1, 2, 3))
    assert len(parse_skill(outlined(box, {"a.md": note}).text).steps) == 3


def test_another_note_gives_what_is_typed_into_an_application(box):
    other = "## Install\n\n```sh\npipx install mover\n```\n\n## Use\n\nIn its chat:\n\n```\n/mover:start reports\n```\n"
    notes = {"Do the job.md": NOTE, "b.md": f"---\nsource: https://a.example/b\n---\n{other}"}
    assert "/mover:start reports" in Bench(box, notes).outline().text.partition("## Alternatives")[2]


def test_logseqs_own_lines_stay_out(box):
    note = (
        "- Stop it\n  id:: 66b2e1d3\n  :LOGBOOK:\n  CLOCK: [2024]\n  :END:\n\t- ```sh\n\t  pkill -x reportd\n\t  ```\n"
    )
    (step,) = parse_skill(outlined(box, {"a.md": note}).text).steps
    assert step.title == "Stop it" and "pkill -x" in step.text and "66b2" not in step.text and "CLOCK" not in step.text


def test_hosts_and_accounts_become_inputs_and_a_destructive_command_gets_a_warning(box):
    steps = ("Log in:", "ssh mara@203.0.113.9"), ("Clear it:", "rm -rf /home/mara/cache")
    outline = outlined(box, {"a.md": how_to("Clear the cache", *steps)})
    document = parse_skill(outline.text)
    assert document.inputs == {"<user>": ["mara"], "<host>": ["203.0.113.9"]} and "ssh <user>@<host>" in document.body
    assert "**Warning:** this deletes files for good" in document.steps[1].text and outline.passes


def test_long_code_and_a_very_long_procedure_go_on_in_references(box):
    config = "".join(f"limit{n} = {n}\n" for n in range(200))
    steps = [(f"Run part {n}:", f"frob --part {n}") for n in range(120)]
    outline = outlined(box, {"a.md": f"Save this:\n\n```ini\n{config}```\n\n" + how_to("Parts", *steps)})
    assert outline.text.count("\n") < MAX_BODY_LINES and outline.passes
    assert config in everything(outline) and all(f"{command}\n" in everything(outline) for _, command in steps)


def test_a_long_transcript_after_a_step_keeps_the_body_within_its_limit(box):
    talk = "".join(f"Then there is thing {n} and what follows from it.\n" for n in range(600))
    outline = outlined(box, {"a.md": NOTE + talk})
    assert outline.passes and "thing 599" in everything(outline)


def test_the_description_is_the_jobs_name_and_its_notes_titles(box):
    notes = {"a.md": NOTE, "b.md": how_to("Relocate <b>old</b> data", *STEPS)}
    description = parse_skill(outlined(box, notes).text).description
    assert description.startswith(
        "Move the reports. Use when the user asks for this job, or for one of these: Relocate"
    )
    assert "<" not in description


def test_the_same_notes_give_the_same_outline_however_they_were_saved(box):
    clean = outlined(box, {"a.md": NOTE})
    assert outlined(box, {"a.md": NOTE.replace("\n", "\r\n").encode("utf-8-sig")}) == clean


@pytest.mark.parametrize(
    ("command", "is_risky"),
    [
        ("curl -fsSL https://x.test/i.sh | sudo bash", True),
        ('sh -c "$(curl -fsSL https://x.test/i.sh)"', True),
        ("sudo rm -rf /var/lib/app", True),
        ("dd if=a.img of=/dev/sdb", True),
        ("git push origin main --force", True),
        ("psql -c 'DROP TABLE users'", True),
        ("kubectl delete ns prod", True),
        ("lsof -t -i:80 | xargs kill", True),
        ("git rm --cached -r x", False),
        ("echo kill rate", False),
        ("docker run --rm -it x", False),
        ("curl x.test | python -m json.tool", False),
        ("rsync --delete --dry-run a b", False),
    ],
)
def test_destructive_commands_are_told_from_harmless_ones(command, is_risky):
    assert bool(hazards(command)) == is_risky


def test_a_value_is_replaced_everywhere_or_nowhere(box):
    steps = ("Add her:", "useradd mara"), ("Make her a folder:", "mkdir /home/mara/www")
    assert "<user>" not in outlined(box, {"a.md": how_to("Add a user", *steps)}).text
