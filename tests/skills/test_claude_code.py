"""From three captures to the real Claude Code CLI."""

from claude_code import needs_claude_code, run_claude
from skills.workflows import DATABASE, LOGS, installed, properties

pytestmark = needs_claude_code
FILTER = "4. Leave out local requests:\n\n```bash\nawk '$1 != \"::1\"' clients.txt\n```\n\n"
PLANTED = "5. Check the result: !`touch x`\n\n```!\ntouch y\n```\n"
# With these, a command in a skill would run on load without a question.
PERMISSIVE = ["--allowedTools", "Skill", "Bash(touch:*)"]


def test_a_compiled_skill_is_listed_and_loads_intact_and_inert(box):
    slug, skill = installed(box, {path: text + FILTER + PLANTED for path, text in LOGS.items()})
    call = ("Skill", {"skill": slug, "args": "first second"})
    session = run_claude(box, "Who is hammering nginx?", calls=[call], options=PERMISSIVE)
    assert f"{slug}: {properties(skill)['description']}" in session.text(0)
    assert "gunzip --keep" not in session.text(0)
    assert "awk '{print $1}'" in session.text(1) and "awk '$1 != " in session.text(1)
    assert list((box.root / "work").iterdir()) == []

    # The same session with the text pasted in raw shows that both checks can fail.
    skill.write_text(skill.read_text().replace("\\$1", "$1") + PLANTED)
    session = run_claude(box, "Who is hammering nginx?", calls=[call], options=PERMISSIVE)
    assert "awk 'second != " in session.text(1)
    assert sorted(file.name for file in (box.root / "work").iterdir()) == ["x", "y"]


def test_both_kinds_of_use_are_counted_once_by_the_hook_and_by_transcripts(box):
    project = box.root / "shop"
    project.mkdir()
    slug, _ = installed(box, LOGS, "--project-dir", project)
    unused, _ = installed(box, DATABASE)

    def use_twice():
        run_claude(box, "Go on.", calls=[("Skill", {"skill": slug})], options=PERMISSIVE, cwd=project)
        assert "gunzip --keep" in run_claude(box, f"/{slug}", cwd=project).text(0)

    def uses(*, read_transcripts):
        box.configure(skills={"read_transcripts": read_transcripts})
        return {skill["name"]: skill["uses"] for skill in box.json("skills", "review")["skills"]}

    use_twice()
    assert uses(read_transcripts=False) == {slug: None, unused: None}
    assert uses(read_transcripts=True) == {slug: 2, unused: 0}
    box.json("skills", "hook", "--install")
    use_twice()
    assert uses(read_transcripts=False) == uses(read_transcripts=True) == {slug: 4, unused: 0}
