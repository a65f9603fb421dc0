"""How much of a large matrix a page shows, and how much on one line."""

from collections.abc import Sequence

MAX_SHOWN = 12  # rows or columns that are shown whole
FIRST, LAST = 3, 2  # and the edges that are shown of more


def edges(count: int, full: bool = False, most: int = MAX_SHOWN) -> list[int]:
    """Which of `count` rows or columns to show, counting from 0."""
    return list(range(count)) if full or count <= most else [*range(FIRST), *range(count - LAST, count)]


def runs(widths: Sequence[int], room: int) -> list[tuple[int, int]]:
    """Split items into consecutive runs, as (start, stop), that each fit the room or hold a single item."""
    bounds, start, used = [], 0, 0
    for position, width in enumerate(widths):
        if position > start and used + width > room:
            bounds.append((start, position))
            start, used = position, 0
        used += width
    return [*bounds, (start, len(widths))]
