"""Splits SQL of any dialect into tokens.

sqlglot's tokenizer is used without its parser: a migration does not name its dialect, and the parser gives up on
`DO` blocks, placeholders, `ON CLUSTER` and statements with no semicolon between them.
"""

import re
from typing import ClassVar, NamedTuple

from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import TokenType
from sqlglot.tokens import Tokenizer

from aria_hooks.checks.families.data_loss.steps import Unreadable

MAX_SQL_CHARACTERS = 2_000_000
BATCH_END = "\x03"  # stands for `GO`, a lone `/`, or a delimiter set with `DELIMITER`
STRING, QUOTED = "'", '"'


class Token(NamedTuple):
    word: str  # in upper case, or STRING or QUOTED
    text: str  # without quotes
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.word == QUOTED or self.word[0].isalpha() or self.word[0] in "_#@%{"


class _Standard(Tokenizer):
    KEYWORDS: ClassVar = {}
    SINGLE_TOKENS: ClassVar = {
        **dict.fromkeys("(),;.=*-/+|:<>!'\"`" + BATCH_END, TokenType.UNKNOWN),
        "$": TokenType.HEREDOC_STRING,
    }
    VAR_SINGLE_TOKENS: ClassVar = {"$"}
    IDENTIFIERS: ClassVar = ['"', "`"]
    HEREDOC_STRINGS: ClassVar = ["$"]
    HEREDOC_TAG_IS_IDENTIFIER = True
    NESTED_COMMENTS = False


class _MySQL(_Standard):
    SINGLE_TOKENS: ClassVar = {**_Standard.SINGLE_TOKENS, "#": TokenType.HASH}
    STRING_ESCAPES: ClassVar = ["'", "\\"]
    COMMENTS: ClassVar = ["--", "#", ("/*", "*/")]


def tokenize(sql: str) -> list[Token]:
    if len(sql) > MAX_SQL_CHARACTERS:
        raise Unreadable(f"it holds more than {MAX_SQL_CHARACTERS:,} characters of SQL")
    masked = _mask(sql)
    looks_like_mysql = re.search(r"(?m)(?:^|;)[ \t]*#(?!\w+[;,]?$)|\w\\'\w", masked)
    for tokenizer in (_MySQL, _Standard) if looks_like_mysql else (_Standard, _MySQL):
        try:
            found = tokenizer().tokenize(masked)
        except TokenError:
            continue
        return [_token(sql, token.token_type, token.text, token.start, token.end + 1) for token in found]
    raise Unreadable("its SQL has a quote or comment that is never closed")


def _token(sql: str, kind: TokenType, text: str, start: int, end: int) -> Token:
    if kind is TokenType.IDENTIFIER:
        return Token(QUOTED, sql[start + 1 : end - 1], start, end)
    if kind.name.endswith("STRING"):
        return Token(STRING, text, start, end)
    return Token(text.upper(), sql[start:end], start, end)


def _mask(sql: str) -> str:
    """Rewrites what only a migration tool or client understands. Every offset stays where it was."""
    sql = re.sub(r"\$\{[\w:.-]{1,200}\}", lambda match: "_" * len(match[0]), sql)
    sql = re.sub(r"\[([A-Za-z_#][\w ]{0,200})\](?<!\w\[\w\])", r"`\1`", sql)
    sql = re.sub(r"(?im)^[ \t]*(?:go|/)[ \t]*$", lambda match: _end_batch(match[0]), sql)
    first, *rest = re.split(r"(?im)^([ \t]*delimiter[ \t]+(\S+)[ \t]*)$", sql)
    parts = [first]
    for command, delimiter, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [_end_batch(command), body if delimiter == ";" else body.replace(delimiter, _end_batch(delimiter))]
    return "".join(parts)


def _end_batch(text: str) -> str:
    return BATCH_END.ljust(len(text))
