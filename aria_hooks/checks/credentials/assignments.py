"""Values assigned to names such as `password` and `api_key`."""

import re
from collections.abc import Iterator
from functools import cache

from aria_hooks.checks.credentials.formats import NAMED_FORMATS
from aria_hooks.checks.credentials.published import is_published
from aria_hooks.checks.credentials.randomness import is_random, is_reference
from aria_hooks.checks.credentials.secret import MASK, Secret, Span
from aria_hooks.checks.credentials.shapes import pattern_of
from aria_hooks.report import Severity

KIND = "high-entropy"
_HINTS = ("key", "secret", "token", "pass", "pwd", "credential", "auth", "bearer", "pepper")
# A value that is turned down is read again for each name inside it, so only its start is judged.
_JUDGED, _LONGEST = 300, 8000
_MAX_LONG_RUNS = 10_000  # such values in one text; after that, the names early in each are passed over
_VALUE = r"""(?x)
    (?:\\?["'`])? \]?
    (?:
        (?:
            (?: :[ ]?[&\w][\w\[\]|.'\ ]{0,30}? | [ ]string )? [ \t]{0,80} (?: =>|:=|\?=|={1,3} )  # after any type
          | [ \t]{0,80} (?P<colon> : ) -?
          | (?P<element> > )
          | \s{1,80} value [ ]? [:=]                    # the name and value of an XML or Kubernetes entry
          | </key> \s{0,80} <string>
        ) [ \t]{0,80}
      | (?P<loose> \)?[ ]?(?: , | \|\| | \?\? | [ ]or[ ] | \( ) [ ]? | [ ]{1,20} )  # a default, a setter, a directive
    )
    (?:
        (?: \(? \s{0,80} [bru]? (?P<quote> \\?["'`] ) )? (?: (?:Bearer|Basic|Token|token) [ ] )?
        (?P<value> (?(quote) (?:(?!(?P=quote))\\?.){1,%(most)d} | [^\s"'`,;&<>\\]{1,%(most)d} ) )
    )
"""
_PASSWORDS = frozenset({"password", "passwd", "pwd", "pass", "passphrase", "passcode"})
_SECRETS = frozenset({"secret", "token", "credential", "credentials", "auth", "authorization", "bearer", "pepper"})
_KEY_QUALIFIERS = (
    "api secret private access auth signing sign encryption encrypt crypt master app license service account client "
    "admin hmac jwt aes session shared subscription server deploy webhook storage"
)
# After the secret-like word, these still name the value itself. Any other word names something about it.
_TRAILERS = frozenset({"base", "value", "hex", "b64", "base64", "prod", "production", "live", "staging", "default"})
_NOT_SECRET = (
    "public pub publishable site search csrf xsrf page next prev continuation cursor sync cancel idempotency "
    "verification example sample dummy fake mock test demo hash hashed encrypted digest anon contract"
)
_STORED_FORMS = (
    *(
        "$2",
        "$argon2",
        "$6$",
        "$5$",
        "$1$",
        "$y$",
        "$apr1$",
        "$pbkdf2",
        "$scrypt",
        "pbkdf2",
        "scrypt:",
        "{SHA",
        "{SSHA",
    ),
    *("sha1", "sha256", "sha384", "sha512", "md5", "ENC[", "ENC(", "AQICA", "vault:", "op://", "arn:", "encrypted:"),
    *("pk_", "pk.", "phc_", "sb_publishable_", "ssh-", "age1", "-----", "/", "./", "../", "~/", "data:", "0x"),
)


def find_assignments(text: str, bare_values: bool) -> Iterator[Secret]:
    taken = long_runs = 0
    for start, end in _names(text):
        if start < taken or not (words := _secret_words(text[start:end])):
            continue
        match = _value_pattern(_JUDGED).match(text, end)
        if match and _is_literal(match, text[max(0, start - 12) : start], words, bare_values):
            whole = _value_pattern(_LONGEST).match(text, end) if len(match["value"]) >= _JUDGED else match
            taken = _end_of_value(whole or match)
            yield _secret(text[start:end], words, text, (match.start("value"), taken))
        elif match and not match["quote"] and len(match["value"]) >= _JUDGED:
            long_runs += 1
            taken = match.end() - _JUDGED // 2 if long_runs > _MAX_LONG_RUNS else taken


@cache
def _value_pattern(most: int) -> re.Pattern[str]:
    return re.compile(_VALUE % {"most": most})


def _names(text: str) -> Iterator[tuple[int, int]]:
    """Where each name that holds a hint starts and ends."""
    folded = text.encode("ascii", "replace").translate(_FOLDING)
    spans: dict[int, int] = {}
    for hint in _HINTS:
        end = 0
        while (found := folded.find(hint.encode(), end)) >= 0:
            end = len(folded) if (space := folded.find(b" ", found)) < 0 else space
            spans[end] = folded.rfind(b" ", 0, found) + 1
    return ((max(spans[end], end - 100), end) for end in sorted(spans))


_FOLDING = bytes(ord(c.lower()) if c.isascii() and (c.isalnum() or c in "_.-") else 32 for c in map(chr, range(256)))


def _secret_words(name: str) -> list[str]:
    """The words of a name that stands for a secret, ending in the one that says so."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    while words and words[-1] in _TRAILERS:
        words.pop()
    if not words:
        return []
    last = words[-1]
    if last.endswith("key"):
        qualifier = last[:-3] or "".join(words[-2:-1])
        is_secret = qualifier in _KEY_QUALIFIERS.split() or (len(words) > 1 and name.isupper())
    else:
        is_secret = last in _PASSWORDS or last in _SECRETS or last.endswith(("password", "secret", "token"))
    return words if is_secret else []


def _is_literal(match: re.Match[str], before: str, words: list[str], bare_values: bool) -> bool:
    value = match.string[match.start("value") : _end_of_value(match)]
    if len(value) < 4 or is_reference(value):
        return False
    if match["loose"]:
        # Two strings side by side are as often a list of field names, and two words are prose.
        is_directive = match["quote"] or words[-1] == "bearer" or before.lower().endswith(("env ", "login ", " "))
        return bool(is_directive) and _is_generated(value, words)
    if match["element"]:
        return before.endswith("<") and (len(value) >= _JUDGED or match.string.startswith("</", match.end()))
    if match["quote"]:
        is_prose = " " in value and (value[0] in " +,)" or not _is_password(words) or match["colon"])
        return not is_prose and (_is_strong_name(words) or _is_generated(value, words))
    if re.match(r"[\w.:$@!*-]*[(\[{]", value) and not _is_generated(value, words):
        return False
    is_word = re.fullmatch(r"[$@:*!]?[A-Za-z_.:]+\d?[?!:)\]}]*", value) is not None
    is_setting = bare_values or (before[-1:] != "(" and _is_variable(match))
    return _is_generated(value, words) or (_is_strong_name(words) and (is_setting or not is_word))


def _is_variable(match: re.Match[str]) -> bool:
    """As a shell or an .env file sets one."""
    name_end = match.string[max(0, match.start() - 3) : match.start()]
    return name_end.isupper() and match[0] == "=" + match["value"]


def _end_of_value(match: re.Match[str]) -> int:
    """Punctuation ends a value in code or a URL, but not in a variable."""
    rest = re.compile(r"""[^\s"'`]*[^\s"'`,;\\]""").match(match.string, match.end(), match.end() + 200)
    return rest.end() if rest and _is_variable(match) else match.end()


def _is_password(words: list[str]) -> bool:
    return words[-1] in _PASSWORDS or words[-1].endswith("password")


def _is_strong_name(words: list[str]) -> bool:
    """Whatever such a name holds is worth hiding. A plain `token` or `CACHE_KEY` mostly holds something else."""
    joined = "".join(words)
    qualified = (qualifier + noun for qualifier in _KEY_QUALIFIERS.split() for noun in ("key", "token"))
    return _is_password(words) or joined.endswith(("secret", *qualified))


def _is_generated(value: str, words: list[str]) -> bool:
    if len(value) < (10 if _is_password(words) else 16) or not value.isascii() or " " in value:
        return False
    is_code = re.fullmatch(r"[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)*[(\[].*[)\]]", value) or "://" in value
    is_pattern = re.search(r"a-z|A-Z|0-9|\(\?[:P]|\{\w*[:,}]", value)
    is_mixed = re.search(r"\d", value) or len(re.findall(r"[a-z][A-Z]", value)) * 6 >= len(value)
    return bool(is_mixed and re.search(r"[A-Za-z]", value)) and not (is_code or is_pattern) and is_random(value)


def _secret(name: str, words: list[str], text: str, span: Span) -> Secret:
    value = text[span[0] : span[1]]
    kind, severity = KIND, None
    if _is_generated(value, words) and not is_published(value) and set(words).isdisjoint(_NOT_SECRET.split()):
        if vendor := _vendor_of("".join(words), value):
            kind, severity = vendor, Severity.CRITICAL
        elif not value.startswith(_STORED_FORMS) and (_is_strong_name(words) or not words[-1].endswith("key")):
            severity = Severity.MAJOR
    return Secret(kind, severity, span, (span,), (value,), f"{name} = {MASK}")


def _vendor_of(name: str, value: str) -> str | None:
    for row in NAMED_FORMATS:
        parts = row.names.lower().replace("_", "").split()
        if any(part in name for part in parts) and re.fullmatch(pattern_of(row.body), value):
            return row.kind
    return None
