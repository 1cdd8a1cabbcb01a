"""Tells what a machine generated from what a person typed. Shannon entropy cannot: a long identifier scores as high."""

import re
from functools import cache, lru_cache

from aria_hooks.checks.credentials.secret import MASK

_SAMPLE = 200  # characters; more does not change the answer

# The letters that commonly follow each letter: nine in ten of the pairs in English words, a quarter of random pairs.
_FOLLOWERS = (
    "a:bcdgilmnprstuy b:aeilosu c:acehiklortu d:abeiosu e:acdefglmnprstvxy f:aefio g:aeir h:aeio i:abcdefglmnoprstvz "
    "k:e l:adeilostuy m:abeimopuy n:acdeginostuv o:cdklmnoprstuvw p:aeiloprt q:u r:acdeimnorstuy s:acehiopstuw "
    "t:aehilorstuy u:abceilmnprst v:aei w:aio z:e"
)
_PLACEHOLDER_WORDS = (
    "example sample placeholder dummy fake your changeme change_me change-me changethis replace redacted insert "
    "masked notreal invalid foobar deadbeef xxxxx"
)


def is_random(value: str, wordiness: float = 0.45) -> bool:
    return _is_random(value[:_SAMPLE], wordiness)


@lru_cache(maxsize=1024)  # a value is asked about by several readings, and again when it is masked
def _is_random(sample: str, wordiness: float) -> bool:
    return _wordiness(sample) < wordiness and not is_placeholder(sample) and not is_patterned(sample)


def is_placeholder(value: str) -> bool:
    return any(word in value for word in _placeholder_spellings())


def is_patterned(value: str) -> bool:
    """Such as 0000, abcdef, a1b2c3, or a short piece over and over."""
    codes = value.lower().encode(errors="replace")
    steps = sum(
        codes[i] - codes[i - 1] in (0, 1) or (i > 1 and codes[i] - codes[i - 2] == 1) for i in range(1, len(codes))
    )
    pieces = {codes[i : i + 4] for i in range(len(codes))}
    return steps > len(codes) * 0.6 or len(pieces) < len(codes) * 0.6


def is_reference(value: str) -> bool:
    """A variable, a template or a blank to fill in, rather than a value."""
    templates = ("${", "{{", "#{", "<%", "{%", "...", "…", "***", MASK)
    whole = r"\$[A-Za-z_]\w*|\$\d|\$\(.*|%\w+%?|%\(\w+\)s|\{[^{}]*\}?|<[^<>]*>|\[[\w -]*\]|@[\w.]+@|__\w+__"
    return any(mark in value for mark in templates) or re.fullmatch(whole, value) is not None


def _wordiness(value: str) -> float:
    """The share of neighbouring letters and digits that could stand together in a word."""
    pairs = list(filter(str.isalnum, map(str.__add__, value, value[1:], strict=False)))
    return sum(map(_word_pairs().__contains__, pairs)) / len(pairs) if pairs else 1.0


@cache
def _word_pairs() -> frozenset[str]:
    pairs = [row[0] + follower for row in _FOLLOWERS.split() for follower in row[2:]]
    return frozenset(spelling for pair in pairs for spelling in _spellings(pair))


@cache
def _placeholder_spellings() -> tuple[str, ...]:
    return tuple(spelling for word in _PLACEHOLDER_WORDS.split() for spelling in _spellings(word))


def _spellings(word: str) -> tuple[str, str, str]:
    """Not any mix of cases: random text would then spell short words too often."""
    return word, word.upper(), word.capitalize()
