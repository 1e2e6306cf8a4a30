"""The one answer to "what is in force, and where from?"."""

from codexlint.analysis.snapshot.model import Snapshot
from codexlint.analysis.snapshot.take import snapshot

__all__ = ["Snapshot", "snapshot"]
