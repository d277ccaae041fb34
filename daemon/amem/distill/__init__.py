"""research.md: the sources that a piece of writing really uses."""
