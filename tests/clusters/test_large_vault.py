"""A large vault's first pass is shared with a second process."""

import shutil
import sys

from amem.home.worker import WORTHWHILE_NOTES


def test_the_clusters_are_the_same_without_the_second_process(box, monkeypatch):
    box.copy_sample()
    box.write_all({f"Filler/{number}.md": f"Thought t{number} on w{number * 7}." for number in range(WORTHWHILE_NOTES)})
    box.run("sync")
    shared = box.json("clusters", "--all")["clusters"]
    assert sum(cluster["qualifies"] for cluster in shared) == 2
    assert box.json("recall", "certbot", "--no-log")["ranking"] == "hybrid"
    shutil.rmtree(box.home / "cache")
    monkeypatch.setattr(sys, "executable", str(box.root / "missing"))
    box.run("sync")
    assert box.json("clusters", "--all")["clusters"] == shared
    assert box.json("recall", "certbot", "--no-log")["ranking"] == "hybrid"


def test_a_job_that_fills_the_vault_is_still_found(box):
    commands = (
        "sudo apt install logrotate",
        "sudo logrotate -d /etc/logrotate.d/site{}",
        "sudo systemctl reload nginx",
    )
    steps = "".join(f"{number}. Run:\n\n```bash\n{command}\n```\n\n" for number, command in enumerate(commands, 1))
    box.write_all({f"{n}.md": f"# Rotate the logs of site {n}\n\n{steps.format(n)}" for n in range(200)})
    assert box.json("clusters", "--all")["clusters"]
