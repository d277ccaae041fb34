import codecs
import subprocess
import sys
from pathlib import Path

import pytest
from amem.skills.compose import compose_skill, trace_steps
from amem.skills.compose.wording import impersonal, title_from_sentence

from amem.search.log import record_query
from amem.skills.gate.hazards import hazards
from compose.workbench import FOLDERS, NOTES, Bench, code_lines, everything, how_to, titles
from vault_schema.skill import parse_skill


def test_three_styles_of_note_become_one_procedure(box):
    skill = Bench(box, "https").compose()
    commands = code_lines(skill.text)
    order = ["apt install certbot", "ufw allow", "certbot --nginx -d <domain>", "renew --dry-run"]
    places = [next(n for n, line in enumerate(commands) if fragment in line) for fragment in order]
    assert places == sorted(places)
    assert commands.count("sudo apt install certbot python3-certbot-nginx") == 1
    assert titles(skill)[0].lower().startswith("install certbot")
    assert "**Or, with `dnf`:**" in skill.text


def test_prerequisites_warnings_rules_and_checks_stay(box):
    text = Bench(box, "https").compose().text
    assert "A registered domain name" in text.partition("## Steps")[0]
    assert "only five failed validations per hour" in text
    assert "Port 80 must be open" in text
    assert "If you see no errors" in text
    assert "Connection refused" in text.partition("## If something goes wrong")[2]


@pytest.mark.parametrize(
    "noise",
    ["Skip to content", "Pricing", "min read", "newsletter", "lol", "Sunday", "Saving debug log", "OutputStatus"],
)
def test_furniture_anecdotes_and_output_go(box, noise):
    skill = Bench(box, "https").compose()
    assert noise not in "\n".join([skill.text, *skill.references.values()])


def test_each_step_names_the_lines_that_it_came_from(box):
    bench = Bench(box, "https")
    skill = bench.compose()
    assert all(step.sources for step in skill.steps)
    for source in skill.steps[0].sources:
        lines = (box.vault / source.path).read_text("utf-8").split("\n")
        assert source.passage == "\n".join(lines[source.first_line - 1 : source.last_line])
        assert "install certbot" in source.passage
        assert source.note_id == bench.vault.index.by_path(source.path).id
    assert trace_steps(bench.vault, skill.text, bench.entries) == skill.steps
    footer = {source.target: source.url for source in parse_skill(skill.text).sources}
    assert footer["HTTPS in five minutes"] == "https://fivemin.test/https"
    assert len(footer) == 3


def test_the_order_is_that_of_most_notes(box):
    lint, build, push = (
        ("Lint it:", "npm test"),
        ("Build the image:", "docker build ."),
        ("Push it:", "docker push web"),
    )
    notes = {"a.md": how_to("Ship", build, lint, push), "b.md": how_to("Ship it", lint, build, push)}
    notes["c.md"] = how_to("Shipping", lint, build, push) + "Done.\n"
    assert code_lines(Bench(box, notes).compose().text) == ["npm test", "docker build .", "docker push web"]


def test_hosts_users_and_paths_become_inputs(box):
    def note(title, login, source):
        return how_to(
            title,
            ("Copy the key:", f"ssh-copy-id {login}"),
            ("Send the files:", f"rsync -az {source}/ {login}:/backup/{source[-4:]}/"),
        )

    notes = {
        "a.md": note("Back up", "backup@nas.one.test", "/srv/pics"),
        "b.md": note("Backups", "me@10.1.2.3", "/opt/data"),
    }
    skill = Bench(box, notes).compose()
    assert code_lines(skill.text) == [
        "ssh-copy-id <user>@<host>",
        "rsync -az <source-path>/ <user>@<host>:<destination-path>/",
    ]
    values = {placeholder.name: set(placeholder.values) for placeholder in skill.placeholders}
    assert values["<host>"] == {"nas.one.test", "10.1.2.3"}
    assert values["<source-path>"] == {"/srv/pics", "/opt/data"}


def test_a_line_to_type_into_an_editor_is_a_step(box):
    note = "# Schedule it\n1. Test it:\n   ```\n   sudo logrotate -d app\n   ```\n"
    note += "2. Run `crontab -e` and add this line:\n   ```\n   0 3 * * * logrotate app\n   ```\n"
    assert "0 3 * * * logrotate app" in Bench(box, {"a.md": note}).compose().text


def test_a_step_shown_with_a_screenshot_stays(box):
    note = how_to("Publish the site", ("Build it:", "npm run build"))
    note += "Then open Settings -> Pages and choose a source:\n\n![The menu](menu.png)\n\nLovely.\n"
    assert "Open Settings -> Pages and choose a source" in Bench(box, {"a.md": note}).compose().text


def test_a_sentence_and_a_command_for_one_step_are_one_step(box):
    make = 'ssh-keygen -f ~/.ssh/{} -C "me@{}"'
    first = f"# Rotate a key\n1. Make a key:\n   ```\n   {make.format('id_new', 'laptop')}\n   ```\n"
    first += "2. Remove the old key from authorized_keys.\n\nIf the host refuses passwords, use its console.\n"
    second = how_to(
        "Rotate the key",
        ("Create the key:", make.format("id_2026", "work")),
        ("Delete its line:", "sed -i /old/d ~/.ssh/authorized_keys"),
    )
    skill = Bench(box, {"a.md": first, "b.md": second}).compose()
    assert len(skill.steps) == 2
    assert [line.partition(" -C")[0] for line in code_lines(skill.text) if "keygen" in line] == ["ssh-keygen -f <path>"]
    assert "sed -i" in skill.text
    assert "use its console" in skill.text.partition("## Steps")[0]


def test_a_quoted_here_document_stays_whole(box):
    command = "sudo bash -c 'cat > /etc/app.conf <<EOF\n[Service]\nPort 80\nEOF'"
    note = how_to("Set it up", ("Write the file:", command), ("Restart it:", "sudo systemctl restart app"))
    assert command in Bench(box, {"a.md": note}).compose().text


def test_notes_on_one_subject_but_another_job_are_not_mixed_in(box):
    steps = [
        ("Create a branch:", "git switch -c fix"),
        ("Commit:", "git commit -am fix"),
        ("Open a request:", "gh pr create"),
    ]
    notes = {
        "a.md": how_to("Send a fix with git", *steps),
        "b.md": how_to("Sending a fix with git", *steps) + "Easy.\n",
    }
    notes["c.md"] = how_to("Drop a git commit", ("Go back:", "git reset --hard HEAD~1"), ("Push:", "git push --force"))
    main, _, other = Bench(box, notes).compose().text.partition("## Other cases")
    assert "reset --hard" not in main
    assert (
        other.index("**Warning:** this discards uncommitted work")
        < other.index("git reset --hard")
        < other.index("--force")
    )


def test_one_line_tips_for_one_job_are_offered_as_ways(box):
    notes = {
        "a.md": how_to("Extract a gzip archive", ("Pass `-z`:", "tar -xzf pack.tgz")),
        "b.md": how_to("Extract one file from an archive", ("Name the file:", "tar -xf pack.tar --wildcards '*.txt'")),
    }
    skill = Bench(box, notes).compose()
    assert "Use the one that fits" in skill.text
    assert sorted(titles(skill)) == ["Extract a gzip archive", "Extract one file from an archive"]


def test_a_long_file_goes_to_references_once(box):
    config = "\n".join(f"limit_{number} = {number}" for number in range(150))
    note = f"Write `limits.conf`:\n\n```ini\n{config}\n```\n\nRestart it:\n\n```bash\nsystemctl restart app\n```\n"
    skill = Bench(box, {f"{n}.md": f"# Set limits {n}\n\n{note}" for n in "abc"}).compose()
    assert list(skill.references) == ["references/limits-conf.md"]
    assert config in skill.references["references/limits-conf.md"]
    assert "(references/limits-conf.md)" in skill.text
    assert "limit_77" not in skill.text


def test_a_very_long_procedure_goes_on_in_a_reference(box):
    note = "# Long job\n" + "".join(f"1. Run job{n}:\n   ```bash\n   tool{n} --go\n   ```\n" for n in range(100))
    bench = Bench(box, {"a.md": note})
    skill = bench.compose()
    assert skill.text.count("\n") < 500
    assert all(f"tool{n} --go" in everything(skill) for n in range(100))
    assert bench.grade(skill.text, skill.references).passes(0.7)


def test_a_recipe_keeps_its_own_amounts(box):
    skill = Bench(box, "pancakes").compose()
    needs, _, steps = skill.text.partition("## Steps")
    assert "- 200 g flour" in needs
    assert "1 cup flour" not in needs
    assert steps.index("Whisk the flour") < steps.index("Rest the batter") < steps.index("Pour in a ladle")
    assert "Don't overmix" in steps
    assert "grandmother" not in skill.text
    assert "Calories" not in skill.text


def test_checklists_add_up_and_say_nothing_twice(box):
    text = Bench(box, "review").compose().text
    assert text.count("CI is green") == 1
    assert all(
        item in text for item in ("Is the migration reversible?", "blocking or nit", "one working day", "400 lines")
    )
    assert "ten years" not in text


def test_french(box):
    skill = Bench(box, "restic").compose()
    commands = "\n".join(code_lines(skill.text))
    assert (
        commands.index("brew install") < commands.index(" init") < commands.index(" backup") < commands.index("forget")
    )
    assert "Un accès SSH" in skill.text.partition("## Steps")[0]
    assert "Attention : sans le mot de passe" in skill.text
    assert "no errors were found" in skill.text.partition("## Check that it worked")[2]
    assert "J'ai perdu" not in skill.text


def test_korean(box):
    skill = Bench(box, {"스왑.md": (NOTES / "swap" / "스왑 추가.md").read_text("utf-8")}).compose()
    assert titles(skill) == ["스왑 파일 만들기", "스왑 활성화", "재부팅 후에도 유지하기"]
    assert "/swapfile none swap sw 0 0" in skill.text
    assert "주의: fstab" in skill.text
    assert "안녕하세요" not in skill.text


def test_comments_divide_a_bare_script_into_steps(box):
    skill = Bench(box, {"swap.md": (NOTES / "swap" / "swap.md").read_text("utf-8")}).compose()
    assert titles(skill) == ["Create the file", "Turn it on", "Show memory"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_skills_follow_the_agent_skills_rules(box, folder):
    skill = Bench(box, folder).compose()
    directory = box.root / skill.name
    directory.mkdir()
    (directory / "SKILL.md").write_text(skill.text, "utf-8")
    validator = Path(sys.executable).with_name("agentskills")
    result = subprocess.run([validator, "validate", directory], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert skill.name.isascii()
    assert "Use when" in skill.description
    assert len(skill.description) <= 520


def test_the_description_has_the_users_words_and_no_search_word_that_the_notes_lack(box):
    bench = Bench(box, "https")
    record_query(bench.vault, "firewall challenge divorce", [entry.id for entry in bench.entries])
    description = bench.compose().description
    assert all(phrase in description for phrase in ("配置 HTTPS 证书", "tls", "Nginx", "firewall challenge"))
    assert "divorce" not in description


def test_the_same_notes_give_the_same_skill_in_any_order_and_encoding(box):
    bench = Bench(box, "https")
    skill = bench.compose(name="my-name")
    assert skill.name == "my-name"
    assert compose_skill(bench.vault, bench.entries[::-1], name="my-name") == skill
    for path, encode in zip(
        sorted(box.vault.glob("*.md")),
        (lambda text: text.encode("utf-16"), lambda text: codecs.BOM_UTF8 + text.encode(), str.encode),
        strict=True,
    ):
        path.write_bytes(encode(path.read_text("utf-8").replace("\n", "\r\n")))
    assert Bench(box, {}).compose(name="my-name").text == skill.text


def test_notes_without_steps_compose_and_fail_the_gate(box):
    bench = Bench(box, {"a.md": "Colour is a perception.", "b.md": ""})
    skill = bench.compose()
    assert not skill.steps
    assert not bench.grade(skill.text).passes(0.5)


@pytest.mark.parametrize(
    "command",
    [
        "curl -fsSL https://x.test/i.sh | sudo bash",
        'sh -c "$(curl -fsSL https://x.test/i.sh)"',
        "sudo rm -rf /var/lib/app",
        "dd if=a.img of=/dev/sdb",
        "git push origin main --force",
        "psql -c 'DROP TABLE users'",
        "kubectl delete ns prod",
    ],
)
def test_destructive_commands_are_flagged(command):
    assert hazards(command)


@pytest.mark.parametrize(
    "command",
    [
        "git rm --cached -r x",
        "docker run --rm -it x",
        "curl x.test | python -m json.tool",
        "rsync --delete --dry-run a b",
    ],
)
def test_harmless_commands_are_not(command):
    assert not hazards(command)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("First I needed to create a new bucket.", "Create a new bucket."),
        ("Then I restarted the server and checked the log.", "Restart the server and check the log."),
        ("You will want to use the `-r` flag:", "Use the `-r` flag:"),
        ("You should not delete the lock file.", "You should not delete the lock file."),
        ("I tried the old installer.", ""),
        ("My laptop died on Tuesday.", ""),
    ],
)
def test_sentences_lose_their_author_and_keep_their_meaning(written, said):
    assert impersonal(written, as_order=True) == said


def test_titles_come_from_what_a_sentence_is_for():
    assert title_from_sentence("To restore the dump, create a database:") == "Restore the dump"
    assert title_from_sentence("确认无误后，执行第一次完整备份：") == "执行第一次完整备份"
    assert title_from_sentence("Run this:") == ""
