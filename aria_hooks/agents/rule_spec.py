"""The `rules:` of an agent file. A rule that could not run is refused when the file is read."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import re2

from aria_hooks.agents.fields import Fields
from aria_hooks.agents.patterns import compile_pattern, compile_regex
from aria_hooks.errors import ConfigError
from aria_hooks.report import Category, Severity

# ast-grep aborts on a language that it does not know.
LANGUAGES = (
    *("bash", "c", "cpp", "csharp", "elixir", "go", "java", "javascript", "kotlin", "php", "python", "ruby", "rust"),
    *("scala", "swift", "tsx", "typescript", "css", "html", "json", "yaml"),
)


class Scope(NamedTuple):
    """The keys that a rule and a whole agent have in common."""

    paths: tuple[str, ...]
    severity: Severity | None
    category: Category | None


class OwnRule(NamedTuple):
    id: str
    message: str
    regex: str = ""
    multiline: bool = False
    pattern: str = ""  # ast-grep
    language: str = ""
    unless: str = ""  # a regex; a match whose lines also match this is no finding
    paths: tuple[str, ...] = ()  # none: every path
    exclude: tuple[str, ...] = ()
    severity: Severity = Severity.MAJOR
    category: Category = Category.CONVENTIONS
    fix: str = ""
    cwe: int | None = None


def read_rules(listed: Any, defaults: Scope) -> tuple[OwnRule, ...]:
    if not isinstance(listed, list | tuple) or not all(isinstance(item, Mapping) for item in listed):
        raise ConfigError("`rules` must be a list, each item with an `id`, a `message` and a `regex` or `pattern`")
    rules: dict[str, OwnRule] = {}
    for number, item in enumerate(listed, 1):
        try:
            rule = _read_rule(Fields(item.items()), defaults)
            if rules.setdefault(rule.id, rule) is not rule:
                raise ConfigError("another rule has the same id")
        except ConfigError as error:
            raise ConfigError(f"rule {item.get('id') or number}: {error}") from error
    return tuple(rules.values())


def read_scope(fields: Fields) -> Scope:
    severity = fields.choice("severity", [level.value for level in Severity])
    category = fields.choice("category", [kind.value for kind in Category])
    listed = fields.texts("paths", or_one=True)
    return Scope(_globs(listed), Severity(severity) if severity else None, Category(category) if category else None)


def _globs(listed: tuple[str, ...]) -> tuple[str, ...]:
    """One string may hold several, with commas between them."""
    globs = (glob.strip() for text in listed for glob in re2.findall(r"(?:\{[^}]*\}|[^,])+", text))
    return tuple(filter(None, globs))


def _read_rule(fields: Fields, defaults: Scope) -> OwnRule:
    fields.allow_only(OwnRule._fields)
    scope = read_scope(fields)
    rule = OwnRule(
        id=fields.text("id"),
        message=fields.text("message"),
        regex=fields.text("regex"),
        multiline=fields.flag("multiline"),
        pattern=fields.text("pattern"),
        language=fields.choice("language", LANGUAGES),
        unless=fields.text("unless"),
        paths=scope.paths or defaults.paths,
        exclude=_globs(fields.texts("exclude", or_one=True)),
        severity=scope.severity or defaults.severity or Severity.MAJOR,
        category=scope.category or defaults.category or Category.CONVENTIONS,
        fix=fields.text("fix"),
        cwe=fields.count("cwe"),
    )
    _validate(rule)
    return rule


def _validate(rule: OwnRule) -> None:
    if not rule.id or not all(character.isalnum() or character in "-_." for character in rule.id):
        raise ConfigError("needs an `id` of letters, digits, `-` and `_`")
    if not rule.message:
        raise ConfigError("needs a `message`")
    if bool(rule.regex) == bool(rule.pattern):
        raise ConfigError("needs either a `regex` or a `pattern`")
    for regex in filter(None, (rule.regex, rule.unless)):
        compile_regex(regex)
    if not rule.multiline and re2.search(r"\n|\\n|\(\?i?s", re2.sub(r"\\\\|\[\^[^]]*\]", "", rule.regex)):
        raise ConfigError("a regex that crosses lines needs `multiline: true`")
    if rule.pattern and not rule.language:
        raise ConfigError("a `pattern` needs a `language`")
    if rule.pattern:
        compile_pattern(rule.pattern, rule.language)
