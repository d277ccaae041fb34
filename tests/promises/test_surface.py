"""Nothing is ever removed from the CLI, its JSON, the config, MCP or HTTP.

surface.txt lists what has been released. RECORD_SURFACE=1 adds what is new to it, and takes nothing out.
"""

import os
import runpy
from pathlib import Path

from amem.settings.load import known_keys
from promises.tour import Tour, commands
from support import REPOSITORY

RECORD = Path(__file__).with_name("surface.txt")


def key_paths(value, prefix=""):
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, f"{prefix}[]")}
    if not isinstance(value, dict):
        return set()
    names = {f"{prefix}.{key}": item for key, item in value.items() if key.isidentifier()}
    return {*names, *(path for name, item in names.items() for path in key_paths(item, name))}


def inputs(name, fields, required):
    """An input that is optional must stay so."""
    return {f"{name} takes {field}" for field in fields} | {
        f"{name} works without {f}" for f in set(fields) - set(required)
    }


def surface(tour):
    found = {f"config {key}" for key in known_keys()}
    for name, command in commands():
        flags = {flag: item.required for item in command.params for flag in (*item.opts, *item.secondary_opts)}
        found |= {name} | inputs(name, flags, [flag for flag, required in flags.items() if required])
    for tool in tour.tools:
        found |= inputs(tool.name, tool.input_schema["properties"], tool.input_schema.get("required", []))
    found |= {f"prompt {prompt.name} takes {argument.name}" for prompt in tour.prompts for argument in prompt.arguments}
    for path, verbs in tour.openapi["paths"].items():
        for verb, operation in verbs.items():
            parameters = {item["name"]: item["required"] for item in operation.get("parameters", [])}
            name = f"{verb.upper()} {path}"
            found |= {name} | inputs(name, parameters, [key for key, required in parameters.items() if required])
    for name, schema in tour.openapi["components"]["schemas"].items():
        if name.endswith(("Request", "Approval", "Decision")):
            found |= inputs(f"body {name}", schema["properties"], schema.get("required", []))
    return found | {f"{name} gives {path}" for name, data, _ in tour.answers for path in key_paths(data)}


def test_the_released_surface_is_still_there(box):
    box.copy_sample()
    current, released = surface(Tour(box).run()), set(RECORD.read_text().splitlines())
    if os.environ.get("RECORD_SURFACE"):
        released |= current
        RECORD.write_text("".join(f"{line}\n" for line in sorted(released)))
    assert sorted(released - current) == []
    assert sorted(line for line in current - released if " gives " not in line) == [], "new; run with RECORD_SURFACE=1"


def test_the_reference_pages_are_current():
    for page, text in runpy.run_path(str(REPOSITORY / "scripts/write_reference.py"))["pages"]().items():
        assert page.read_text("utf-8") == text, "run scripts/write_reference.py"
