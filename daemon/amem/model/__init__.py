"""The model that the user has configured, if any. Importing this package loads no HTTP library."""

from amem.model.client import Model, open_model
from amem.model.errors import ModelError, Rejected

__all__ = ["Model", "ModelError", "Rejected", "open_model"]
