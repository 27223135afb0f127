"""Invented words, for names that must all differ."""

from itertools import product
from random import Random

# An ending in k keeps them apart from English words and their plurals.
SYLLABLES = [first + second for first, second in product("bdfglmnprstvz", "aeiou")]


def words(chance: Random, count: int) -> list[str]:
    return chance.sample([f"{''.join(parts)}k" for parts in product(SYLLABLES, repeat=3)], count)
