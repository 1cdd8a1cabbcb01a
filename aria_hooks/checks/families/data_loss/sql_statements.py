"""Cuts a run of SQL tokens into the statements that run now, and walks through one."""

from collections.abc import Iterator

from aria_hooks.checks.families.data_loss.sql_tokens import BATCH_END, Token

_VERBS = frozenset(
    {"ALTER", "CREATE", "DELETE", "DO", "DROP", "EXEC", "EXECUTE", "INSERT", "RENAME", "TRUNCATE", "UPDATE", "PREPARE"}
)
# These name verbs without running them, up to their semicolon.
_QUOTING_VERBS = frozenset({"GRANT", "REVOKE", "DENY", "MERGE", "EXPLAIN"})
_QUOTING_OBJECTS = frozenset({"RULE", "POLICY", "PUBLICATION"})
_ROUTINES = frozenset({"FUNCTION", "PROCEDURE", "PROC", "TRIGGER", "EVENT", "PACKAGE"})
_PLAIN_OBJECTS = frozenset({"TABLE", "VIEW", "INDEX", "TYPE", "SCHEMA", "DATABASE", "SEQUENCE", "(", ";"})
_BEFORE_A_CLAUSE = frozenset({"ON", "FOR", "OR", "DO", "KEY", ".", ","})  # as in `ON DELETE` and `FOR UPDATE`
_OBJECTS = frozenset({"TABLE", "DATABASE", "SCHEMA"})


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.position = 0

    @property
    def word(self) -> str:
        return self.tokens[self.position].word if self.position < len(self.tokens) else ""

    @property
    def rest(self) -> list[Token]:
        return self.tokens[self.position :]

    def take(self, *phrases: str) -> bool:
        """Moves past the first of the phrases that comes next."""
        for words in map(str.split, phrases):
            if [token.word for token in self.tokens[self.position : self.position + len(words)]] == words:
                self.position += len(words)
                return True
        return False

    def skip(self, *phrases: str) -> None:
        while self.take(*phrases):
            pass

    def name(self) -> str:
        """With its schema, if it has one; empty if no name comes next."""
        parts = []
        while self.word and self.tokens[self.position].is_name:
            parts.append(self.tokens[self.position].text)
            self.position += 1
            if not self.take("."):
                break
        return ".".join(parts)

    def group(self) -> list[Token]:
        """What is inside the brackets that come next."""
        if not self.take("("):
            return []
        start, depth = self.position, 1
        while depth and self.word:
            depth += _nesting(self.word)
            self.position += 1
        return self.tokens[start : self.position - (not depth)]

    def seek(self, *words: str) -> bool:
        """Moves past the first of the words that is outside brackets."""
        while self.word and not self.take(*words):
            if self.word == "(":
                self.group()
            else:
                self.position += 1
        return self.position > 0 and self.tokens[self.position - 1].word in words


def split_at_commas(tokens: list[Token]) -> list[Cursor]:
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += _nesting(token.word)
        if token.word == "," and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return [Cursor(part) for part in parts if part]


def statements(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each starts at its verb, also after `IF … THEN` or `WITH`. Bodies of triggers and routines are left out."""
    words = [token.word for token in tokens]
    has_batches = BATCH_END in words
    index = 0
    while index < len(words):
        if words[index] in _QUOTING_VERBS or _defines(words, index, _QUOTING_OBJECTS | _ROUTINES):
            index = _end_of_definition(words, index, has_batches and _defines(words, index, _ROUTINES))
        elif words[index] in _VERBS and (not index or words[index - 1] not in _BEFORE_A_CLAUSE):
            start, index = index, _end_of_statement(words, index)
            yield tokens[start:index]
        else:
            index += 1


def _nesting(word: str) -> int:
    return (word == "(") - (word == ")")


def _defines(words: list[str], index: int, objects: frozenset[str]) -> bool:
    if words[index] not in ("CREATE", "ALTER"):
        return False
    # Modifiers such as `OR REPLACE` and `DEFINER = user@host` come before the kind of object.
    kinds = (word for word in words[index + 1 : index + 10] if word in objects or word in _PLAIN_OBJECTS)
    return next(kinds, "") in objects


def _end_of_definition(words: list[str], start: int, runs_to_batch_end: bool) -> int:
    depth = 0
    for index in range(start + 1, len(words)):
        word, following = words[index], words[index + 1] if index + 1 < len(words) else ""
        if word == BATCH_END or (word == ";" and depth <= 0 and not runs_to_batch_end):
            return index
        if word in ("BEGIN", "CASE") and words[index - 1] != "END" and not following.startswith("TRAN"):
            depth += 1
        elif word == "END" and following not in ("IF", "LOOP", "WHILE", "REPEAT"):
            depth -= 1
    return len(words)


def _end_of_statement(words: list[str], start: int) -> int:
    """A semicolon is optional in T-SQL, and is forgotten in scripts that are run by hand."""
    depth = 0
    for index in range(start + 1, len(words)):
        depth += _nesting(words[index])
        if words[index] in (";", BATCH_END) or depth < 0 or (not depth and _starts_statement(words, start, index)):
            return index
    return len(words)


def _starts_statement(words: list[str], start: int, index: int) -> bool:
    word, following = words[index], words[index + 1] if index + 1 < len(words) else ""
    if word not in _VERBS or words[index - 1] in _BEFORE_A_CLAUSE:
        return False
    if word in ("DELETE", "INSERT"):
        return following in ("FROM", "INTO")
    return following in _OBJECTS or word == "CREATE" or (word == "UPDATE" and "SET" in words[index : index + 5])
