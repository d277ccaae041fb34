"""`amem plugin install`."""

import json
import re

from amem import __version__
from amem.home.home import Home
from amem.web.address import ensure_token
from support import snapshot


def test_it_installs_the_built_plugin_and_nothing_about_this_machine(box):
    token = ensure_token(Home())
    result = box.json("plugin", "install")
    folder = box.vault / ".obsidian/plugins/amem"
    assert result == {"status": "installed", "path": str(folder), "enabled": False}
    files = snapshot(box.vault)
    assert sorted(files) == [folder / name for name in ("main.js", "manifest.json", "styles.css")]
    assert not any(secret.encode() in content for _, content in files.values() for secret in (token, str(box.root)))
    assert "switch on amem" in box.run("plugin", "install").stdout
    assert snapshot(box.vault) == files


def test_the_manifest_meets_obsidians_rules(box):
    box.run("plugin", "install")
    manifest = json.loads((box.vault / ".obsidian/plugins/amem/manifest.json").read_text())
    assert set(manifest) == {"id", "name", "version", "minAppVersion", "description", "author", "isDesktopOnly"}
    assert (manifest["id"], manifest["version"], manifest["isDesktopOnly"]) == ("amem", __version__, True)
    assert re.fullmatch(r"\d+\.\d+\.\d+", manifest["version"])


def test_it_updates_in_a_renamed_settings_folder_and_leaves_obsidians_files_alone(box):
    box.configure(obsidian_folder=".desk")
    listed = box.write(".desk/community-plugins.json", '\ufeff["dataview",\r\n"amem"]')
    before = listed.read_bytes()
    box.run("plugin", "install")
    main = box.write(".desk/plugins/amem/main.js", "old")
    result = box.json("plugin", "install")
    assert (result["status"], result["enabled"]) == ("updated", True)
    assert main.read_text() != "old"
    assert listed.read_bytes() == before


def test_another_plugin_of_the_same_id_is_kept(box):
    box.write(".obsidian/plugins/amem/manifest.json", '{"id": "amem", "author": "other"}')
    before = snapshot(box.vault)
    assert "another plugin" in box.run("plugin", "install", code=1).stderr
    assert snapshot(box.vault) == before


def test_a_missing_vault_is_not_created(box):
    box.configure(vault=str(box.root / "unmounted"))
    assert "does not exist" in box.run("plugin", "install", code=1).stderr
    assert not (box.root / "unmounted").exists()
