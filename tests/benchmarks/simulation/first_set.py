"""The first set of simulated students."""

from .classroom import simulate
from .first_habits import HABITS
from .first_mistakes import MISUNDERSTANDINGS
from .first_slips import SLIPS

MISTAKES = MISUNDERSTANDINGS | SLIPS


def cases(seed, problems):
    """Yields about 40 cases for each of so many problems; the same seed gives the same cases."""
    return simulate("first set", HABITS, MISTAKES, seed, problems)
