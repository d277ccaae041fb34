"""Answers that a capable model really gave, having seen only the tasks."""

from support import REPOSITORY
from tasks.answers import REPLAYED, answer, only_task, open_tasks, suggested
from vault_schema.skill import parse_skill


def test_the_sample_vault_is_judged_and_written_as_the_manual_shows(box):
    def body_of(slug):
        return parse_skill(box.json("skills", "show", slug)["text"]).instructions.strip()

    box.copy_sample()
    slug = next(item["slug"] for item in suggested(box) if "certbot" in item["slug"])
    outline, task = body_of(slug), only_task(box, "judge")
    jobs = [
        {**job, "notes": [task["notes"].index(note) + 1 for note in job["notes"]]} for job in REPLAYED["judge"]["jobs"]
    ]
    answer(box, task, {"jobs": jobs})
    for task in open_tasks(box, "write"):
        answer(box, task, next(reply for word, reply in REPLAYED["write"].items() if word in task["notes"][0]))
    assert [item["grade"]["writing"] for item in suggested(box)] == ["written", "written"]
    example = (REPOSITORY / "docs/skill-example.md").read_text("utf-8")
    assert outline in example and body_of(slug) in example
