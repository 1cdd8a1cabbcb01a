"""The audit's findings about its own rules, and the `rules` setting."""

from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from aria_hooks.checks import FAMILIES, all_rules, load_family
from aria_hooks.checks.rule import Example, Rule
from aria_hooks.config import CONFIG_PATH
from aria_hooks.report import Category, Finding, Severity

_STRICT = {CONFIG_PATH: '{"agent_team_audit": {"strict": true}}\n'}
_LAX = {CONFIG_PATH: '{"agent_team_audit": {"exclude": ["src/**"]}}\n'}
_BROKEN = {CONFIG_PATH: '{"agent_team_audit": {"strikt": true}}\n'}
_MARKERS = "<<<<<<< HEAD\nred\n=======\nblue\n>>>>>>> topic\n"
_ALLOW = "# aria-audit: allow merge.conflict-marker -- a sample\n"

WEAKENED = Rule(
    "policy.weakened",
    Severity.MAJOR,
    Category.CONVENTIONS,
    "The change weakens the audit for the changes after it",
    "Check that this is intended. This change was still judged by the old rules.",
    bad=Example(_LAX, before=_STRICT),
    good=Example(_STRICT, before=_LAX),
)
BROKEN = Rule(
    "policy.broken-config",
    Severity.CRITICAL,
    Category.CONVENTIONS,
    "The change breaks the audit's config, which would stop every later merge",
    "Correct the setting.",
    bad=Example(_BROKEN, before=_LAX),
    good=Example(_STRICT, before=_LAX),
)
REPAIRED = Rule(
    "policy.repaired-config",
    Severity.MAJOR,
    Category.CONVENTIONS,
    "The config was broken before this change, so the change was audited under the default settings",
    "Once it has landed, run `aria-audit run --all` to apply your own settings.",
    bad=Example(_STRICT, before=_BROKEN),
    good=Example(_STRICT, before=_LAX),
)
SELF_WAIVED = Rule(
    "policy.self-waived",
    Severity.MAJOR,
    Category.CONVENTIONS,
    "The change waives a Critical finding of its own",
    "Check that the reason holds.",
    bad=Example({"colour.sh": _ALLOW + _MARKERS}, before={"colour.sh": "red\n"}),
    good=Example({"colour.sh": "blue\n"}, before={"colour.sh": "red\n"}),
)
RULES = (WEAKENED, BROKEN, REPAIRED, SELF_WAIVED)


def every_rule() -> Mapping[str, Rule]:
    rules = [*(rule for _, rule in all_rules()), *RULES]
    return {rule.id: rule for rule in sorted(rules, key=lambda rule: rule.id)}


def is_misspelt(pattern: str) -> bool:
    """Only the built-in rules are known in advance. Those of agents and programs start with the agent's name."""
    prefix = pattern.partition(".")[0]
    if prefix in FAMILIES and any(fnmatchcase(rule.id, pattern) for rule in load_family(prefix).RULES):
        return False  # the usual case, without loading every rule
    from difflib import get_close_matches

    ids = every_rule().keys()
    if "*" in prefix or any(fnmatchcase(name, pattern) for name in ids):
        return False
    return "." not in pattern or bool(get_close_matches(pattern[:200], ids, cutoff=0.85))


def at_configured_level(finding: Finding, levels: Mapping[str, Severity | None]) -> Finding | None:
    """The longest matching pattern decides; None if that turns the rule off."""
    rule = finding.rule.lower()
    matching = [pattern for pattern in levels if fnmatchcase(rule, pattern)]
    if not matching:
        return finding
    level = levels[rule if rule in matching else max(matching, key=len)]
    return replace(finding, severity=level) if level else None
