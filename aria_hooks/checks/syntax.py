"""Syntax trees, parsed once however many checks ask. Parsing is the audit's main cost: test the text first."""

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode


@lru_cache(maxsize=16)
def parse(text: str, language: str) -> SgNode:
    from ast_grep_py import SgRoot

    return SgRoot(text, language).root()


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def lines_of(node: SgNode) -> range:
    span = node.range()
    return range(span.start.line + 1, span.end.line + 2)
