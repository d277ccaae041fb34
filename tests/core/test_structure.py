"""Rules for the whole package that no linter has."""

import ast
from collections import defaultdict

import grimp
import networkx as nx

from support import REPOSITORY


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count too."""
    imports = grimp.build_graph("amem", "vault_schema", cache_dir=None)
    edges = [(one, other) for one in imports.modules for other in imports.find_modules_directly_imported_by(one)]
    assert len(edges) > 1000
    assert [group for group in nx.strongly_connected_components(nx.DiGraph(edges)) if len(group) > 1] == []


def test_no_two_classes_have_one_name():
    homes = defaultdict(list)
    for file in (*REPOSITORY.glob("daemon/**/*.py"), *REPOSITORY.glob("vault_schema/*.py")):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(file.name)
    assert "Document" in homes
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
