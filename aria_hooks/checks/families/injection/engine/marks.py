"""What can be known of a piece of request data.

A mark is a kind of sink that the data is safe for, `no X` for a text that it cannot contain, `starts X` for how it
begins, or one of the words defined here.
"""

from collections.abc import Iterable

type Marks = frozenset[str]

DOUBT = "doubt"  # it went through, or was tested by, code that cannot be seen
RESOLVED = "resolved"  # a path without `..`, so that testing its start means something
ROOTED = "rooted"  # resolved and with no `..` left, so that it stays inside a folder that it is appended to
STRUCTURED = "structured"  # a whole map or list, which frameworks send as JSON
TEXT_KINDS = frozenset({"sql", "command", "code", "template", "xpath", "ldap", "path", "xss", "xxe"})
URL_KINDS = frozenset({"ssrf", "redirect"})
HARMLESS = TEXT_KINDS | URL_KINDS | {"deserialization"}
# The characters that some sink cares about. `a` stands for all letters.
TELLING = "'\"`<>&|;$(){}*/\\.:=\n a"


def lacking(texts: Iterable[str]) -> Marks:
    return frozenset(f"no {text}" for text in texts)
