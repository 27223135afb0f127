"""One way to configure LangGraph."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Setting:
    durability: Literal["sync", "async"] | None = "sync"
    """None runs with no checkpointer."""
    is_async: bool = False
    snapshot_every: int = 0
    """Above zero, messages are kept in a DeltaChannel in place of a plain reducer."""

    def __str__(self) -> str:
        store = f"durability {self.durability}" if self.durability else "no checkpointer"
        delta = f", DeltaChannel({self.snapshot_every})" if self.snapshot_every else ""
        return f"{'ainvoke' if self.is_async else 'invoke'}, {store}{delta}"
