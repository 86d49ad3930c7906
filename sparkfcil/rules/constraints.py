"""What one side of a rule must hold, must not hold, and how large it may be."""

from dataclasses import dataclass

Item = str | int


@dataclass(frozen=True, kw_only=True)
class Side:
    """Items are given by label or by display name. With no constraint, any non-empty itemset fits."""

    required: tuple[Item, ...] = ()
    barred: tuple[Item, ...] = ()
    max_size: int | None = None

    @classmethod
    def exactly(cls, *items: Item) -> "Side":
        return cls(required=items, max_size=len(set(items)))

    def __bool__(self) -> bool:
        return self != Side()
