import pytest

from amem.skills.find.commands import inline_commands, read_code
from amem.skills.find.orders import is_order
from amem.skills.find.steps import read_procedure
from vault_schema.markdown import parse_blocks


def code(text, language=""):
    return read_code(parse_blocks(f"```{language}\n{text}\n```\n")[0])


def steps_in(body, title="Note"):
    return read_procedure(body, title=title).steps


def is_how_to(body, title="Note"):
    return read_procedure(body, title=title).is_how_to


@pytest.mark.parametrize(
    ("language", "text", "commands"),
    [
        ("", "$ ss -ltn\nState  Recv-Q\nLISTEN 0", ["ss -ltn"]),
        ("console", "me@box:~/site$ hugo --minify\nbuilt in 40 ms", ["hugo --minify"]),
        ("", "[root@box ~]# dnf update", ["dnf update"]),
        ("", "~ % frobnicate now", ["frobnicate now"]),
        ("powershell", "PS C:\\> Get-Service sshd", ["Get-Service sshd"]),
        ("sh", "# first\nfrob a \\\n  --all\nexport A=1", ["frob a \\\n  --all", "export A=1"]),
        ("sh", "cat > a <<EOF\nrm x\nEOF\nls", ["cat > a <<EOF\nrm x\nEOF", "ls"]),
        ("sh", "jq '\n.a\n' in.json\nls", ["jq '\n.a\n' in.json", "ls"]),
        ("", "frobnicate --level 3", ["frobnicate --level 3"]),
        ("", "roses are red\nviolets are blue", []),
        ("python", "git = 3", []),
    ],
)
def test_commands_come_without_prompts_comments_or_output(language, text, commands):
    assert [command.text for command in code(text, language).commands] == commands


def test_a_command_knows_its_action_and_lines():
    first, second = code("sudo -u app /usr/bin/git --no-pager bisect start\nA=1 rsync -a \\\n a b", "sh").commands
    assert (first.program, first.action, first.first_line) == ("git", "git bisect", 2)
    assert (second.action, second.first_line, second.last_line) == ("rsync", 3, 4)


@pytest.mark.parametrize(
    ("language", "text", "role"),
    [
        ("dataview", "LIST FROM #work", "widget"),
        ("yaml", "a: 1", "config"),
        ("", "[server]\nport = 80", "config"),
        ("", "select 1 from t;", "source"),
        ("", "Error 12 while reading", "output"),
    ],
)
def test_code_that_is_no_command_has_a_role(language, text, role):
    assert code(text, language).role == role


def test_a_code_span_is_a_command_only_with_arguments():
    text = "With `git`, run `git gc --auto` on `the repo`; see `man git`."
    assert [command.text for command in inline_commands(text)] == ["git gc --auto"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Then open the lid.",
        "**Don't** skip the backup.",
        "To undo it, press Z.",
        "You need to restart the app.",
    ],
)
def test_instructions_are_recognised(sentence):
    assert is_order(sentence)


@pytest.mark.parametrize(
    "sentence",
    ["Change is hard.", "Test results are in.", "Open the lid?", "The lid opens.", "Name: Ada", "配置是一种文件。"],
)
def test_statements_are_no_instructions(sentence):
    assert not is_order(sentence)


@pytest.mark.parametrize(
    "body",
    [
        "- [ ] Install nginx with `apt install nginx`\n- [x] Open the port\n- [ ] Restart it\n",
        "1. [ ] Buy milk\n2. [ ] Call Bo\n   - Ask about `git rebase -i`\n",
        "- [/] Write the report\n- [>] Send the report\n- [-] Print the report\n",
        "## To do\n\n1. Fix the tap\n2. Paint the door\n3. Call the bank\n",
        "```dataview\nTASK FROM #work\n```\n\n```tasks\nnot done\n```\n",
        "1. Open <% tp.file.title %>\n2. Write {{date}}\n3. Review <% tp.date.now() %>\n",
        "%%\n\n1. Open the lid\n2. Pour the water\n\n%%\n",
        "The three laws of the office:\n\n1. The printer is always out\n2. The lift is slow\n3. Tea runs out\n",
        "1. **Cohérence** : chaque lecture\n2. **Disponibilité** : chaque requête\n3. **Tolérance** : chaque panne\n",
        "1. Pan Tadeusz\n2. Lalka\n3. Ziemia Obiecana\n",
        "A point is a pair:\n\n```python\nclass Point:\n    x: int\n```\n",
    ],
)
def test_to_dos_queries_facts_and_definitions_are_no_procedure(body):
    assert not is_how_to(body)


@pytest.mark.parametrize(
    "body",
    [
        "1. Avaa kansi varovasti\n2. Kaada vesi säiliöön\n3. Paina punaista nappia\n",
        "```\n1. Open the lid\n2. Pour the water\n3. Press the button\n```\n",
        "1、打开后盖\n2、取出电池\n3、放入新电池\n",
        "## Step 1: The lid\n\nOff it goes.\n\n## Step 2: The water\n\nIn it goes.\n",
        "- Rinse the rice\n- Add the water\n- Simmer for ten minutes\n",
        "Put this in the config:\n\n```toml\nport = 80\n```\n",
    ],
)
def test_structure_makes_a_procedure_without_commands(body):
    assert is_how_to(body)


def test_boxes_are_steps_only_in_a_checklist_and_without_a_date():
    body = "- [ ] Tests pass\n- [ ] Changelog written\n- [ ] Tag pushed\n- [ ] Call Bo 📅 2026-01-02\n"
    assert [step.text for step in steps_in(body, "Release checklist")] == [
        "Tests pass",
        "Changelog written",
        "Tag pushed",
    ]
    assert steps_in(body, "This week") == []


def test_one_command_in_a_long_essay_is_no_procedure():
    assert not is_how_to("Version control has a long history. " * 200 + "One may type `git log -p`.\n")


def test_a_sentence_and_its_commands_count_as_one_step():
    body = (
        "1. Stop it:\n\n   ```sh\n   pkill -x a\n   rm -f lock\n   ```\n\n2. Start it with `a --fresh`.\n3. Check it.\n"
    )
    assert read_procedure(body).step_count == 3
