"""The SQLite file in a results folder."""

from evalkit.store.connection import FILE_NAME
from evalkit.store.store import Store

__all__ = ["FILE_NAME", "Store"]
