from dataclasses import dataclass


@dataclass(frozen=True)
class SearchSettings:
    """The `search:` section of config.yaml."""

    log: bool = True
    """Keep your queries in state.db, where they show which jobs recur."""
    project_properties: tuple[str, ...] = ("project", "projects")
    """The properties that name a note's project."""
    project_folders: tuple[str, ...] = ("Projects",)
    """Folders in which each subfolder is a project. `/` makes every top folder one."""
    author_properties: tuple[str, ...] = ("author", "authors", "by")
    """The properties that name a note's author."""
    author_folders: tuple[str, ...] = ()
    """Folders in which each subfolder holds one author's notes."""
    own_name: str = ""
    """The author of your own notes, where they name none."""
    clipping_folders: tuple[str, ...] = ("Clippings", "Readwise")
    """Folders of other people's writing. A note with a source URL is a clipping wherever it is."""
    embedding_model: str = ""
    """An ONNX embedding model, as a Hugging Face name or a folder. Needs the `neural` extra."""
    query_prefix: str = ""
    """What the embedding model wants before a query, such as `query:` for E5."""
    passage_prefix: str = ""
    """What the embedding model wants before a note's text, such as `passage:` for E5."""
