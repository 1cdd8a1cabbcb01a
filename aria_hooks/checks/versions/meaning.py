"""Compares versions across ecosystems, which spell one release in different ways."""

import re
from functools import lru_cache

VERSION = r"[vV]?\d{1,9}(?:\.\d{1,9}){1,3}(?:[-+.~_]?[0-9A-Za-z]{1,40}(?:[-+._][0-9A-Za-z]{1,40}){0,6})?"
_SPELLINGS = {
    "alpha": "a",
    "beta": "b",
    "c": "rc",
    "cr": "rc",
    "pre": "rc",
    "preview": "rc",
    "snapshot": "dev",
    "development": "dev",
    "rev": "post",
    "final": "",
    "release": "",
    "ga": "",
}
# What `npm init`, `cargo new`, `helm create` and the like write.
_SCAFFOLDS = ((1,), (0, 1), (0, 0, 1), (1, 16))


def is_version(text: str) -> bool:
    """0.0.0 is a placeholder that a release tool fills in."""
    return re.fullmatch(VERSION, text) is not None and bool(release_of(text))


def release_of(version: str) -> tuple[int, ...]:
    return _parts(version)[0]


def is_prerelease(version: str) -> bool:
    return any(word.isalpha() and word != "post" for word in _parts(version)[1])


def is_development(version: str) -> bool:
    return "dev" in _parts(version)[1]


def is_scaffold(version: str) -> bool:
    return release_of(version) in _SCAFFOLDS


def order_of(version: str) -> tuple[tuple[int, ...], bool, list[str]]:
    release, suffix = _parts(version)
    return release, not is_prerelease(version), [word.zfill(20) for word in suffix]


def agree(one: str, other: str) -> bool:
    return _parts(one) == _parts(other) or _parts(one) in _npm_forms(other) or _parts(other) in _npm_forms(one)


def _npm_forms(version: str) -> list[tuple[tuple[int, ...], tuple[str, ...]]]:
    """npm allows three numbers, so projects with four publish 7.2.2.1 as 7.2.201 or 7.2.2-1."""
    release, suffix = _parts(version)
    major, minor, patch, fourth = (*release, 0, 0, 0, 0)[:4]
    return [
        (_trimmed((major, minor, patch * 100 + fourth)), suffix),
        (_trimmed((major, minor, patch)), (str(fourth), *suffix)),
    ]


@lru_cache(maxsize=1024)
def _parts(version: str) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """The release numbers, and the words and numbers after them. Build metadata and zeros at the end mean nothing."""
    public = version.lower().lstrip("v").partition("+")[0]
    rest = public.lstrip("0123456789.")
    numbers = tuple(int(number) for number in public.removesuffix(rest).split(".") if number)
    words = (_SPELLINGS.get(word, word).lstrip("0") for word in re.findall(r"[a-z]+|\d+", rest))
    return _trimmed(numbers), tuple(filter(None, words))


def _trimmed(numbers: tuple[int, ...]) -> tuple[int, ...]:
    while numbers and not numbers[-1]:
        numbers = numbers[:-1]
    return numbers
