"""Runs the `rules:` of an agent on a change."""

from collections.abc import Iterator
from itertools import islice

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.patterns import compile_pattern, compile_regex
from aria_hooks.agents.rule_spec import OwnRule
from aria_hooks.agents.sightings import Sighting, findings_of, introduced, is_about_secrets
from aria_hooks.checks.paths import language_of, name_of, suffix_of
from aria_hooks.checks.syntax import lines_of, parse
from aria_hooks.globs import path_matcher
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.report import Finding, Outcome, Unaudited

MAX_MATCHES = 10_000  # of one rule in one file
_OTHER_SUFFIXES = {"css": "css", "html": "html", "json": "json", "yaml": "yaml", "yml": "yaml"}
_INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "dash", "ksh", "zsh"), "bash"),
    "python": "python",
    "ruby": "ruby",
    "node": "javascript",
    "php": "php",
}


class _TooManyMatches(Exception):
    pass


def run_rules(agent: AgentDefinition, change: Change) -> Outcome:
    """A finding's rule is `AGENT.ID`."""
    findings: list[Finding] = []
    unaudited: list[Unaudited] = []
    for rule in agent.rules:
        old: list[Sighting] = []
        new: list[Sighting] = []
        for file in change.files:
            try:
                before, after = _sightings(agent, rule, file, is_new=False), _sightings(agent, rule, file, is_new=True)
            except _TooManyMatches:
                unaudited.append(Unaudited(file.path, f"{agent.name}.{rule.id} has too many matches to compare"))
                continue
            old += before
            new += after
        findings += findings_of(introduced(old, new), _may_quote_a_secret)
    return Outcome(tuple(findings), tuple(unaudited))


def _may_quote_a_secret(finding: Finding) -> bool:
    return is_about_secrets(f"{finding.rule} {finding.message}", finding.cwe)


def _sightings(agent: AgentDefinition, rule: OwnRule, file: FileChange, *, is_new: bool) -> list[Sighting]:
    path = file.path if is_new else file.old_path
    if (rule.paths and not path_matcher(rule.paths)(path)) or path_matcher(rule.exclude)(path):
        return []
    text = file.new_text if is_new else file.old_text
    if not text or (language := _language_for(rule, path, text)) is None:
        return []
    found = _pattern_matches(rule, text, language) if rule.pattern else _regex_matches(rule, text)
    matches = list(islice(found, MAX_MATCHES + 1))
    if len(matches) > MAX_MATCHES:
        raise _TooManyMatches
    lines = file.new_lines if is_new else file.old_lines
    name = f"{agent.name}.{rule.id}"
    return [
        Sighting(
            Finding(name, rule.severity, rule.category, path, span.start, rule.message, fix=rule.fix, cwe=rule.cwe),
            file,
            span,
            matched,
        )
        for span, matched in _once_a_line(matches).items()
        if not (rule.unless and compile_regex(rule.unless).search("\n".join(lines[span.start - 1 : span.stop - 1])))
    ]


def _once_a_line(matches: list[tuple[range, str]]) -> dict[range, str]:
    texts: dict[range, list[str]] = {}
    for span, matched in matches:
        texts.setdefault(span, []).append(matched)
    return {span: " ".join(matched) for span, matched in texts.items()}


def _language_for(rule: OwnRule, path: str, text: str) -> str | None:
    """How to parse the file, by its suffix or `#!` line; None if it is not in the rule's language."""
    if not rule.language:
        return ""
    language = language_of(path) or _OTHER_SUFFIXES.get(suffix_of(path))
    if language is None and not suffix_of(path) and text.startswith("#!"):
        programs = (word.rpartition("/")[2].rstrip("0123456789.") for word in text[:200].partition("\n")[0].split())
        language = next(filter(None, map(_INTERPRETERS.get, programs)), None)
    if language is None and any(glob.endswith(suffix_of(path) or name_of(path)) for glob in rule.paths):
        return rule.language  # the rule names this very suffix or file
    return language if language == rule.language or (language, rule.language) == ("tsx", "typescript") else None


def _regex_matches(rule: OwnRule, text: str) -> Iterator[tuple[range, str]]:
    line, position = 1, 0
    for match in compile_regex(rule.regex, rule.multiline).finditer(text):
        matched = match[0]
        if not matched:
            continue
        # A leading `\s*` takes in the line ends before the fault.
        start = match.start() + (len(matched) - len(matched.lstrip()) if matched.strip() else 0)
        line += text.count("\n", position, start)
        position = start
        yield range(line, line + matched.strip().count("\n") + 1), matched


def _pattern_matches(rule: OwnRule, text: str, language: str) -> Iterator[tuple[range, str]]:
    for node in parse(text, language).find_all(pattern=compile_pattern(rule.pattern, language)):
        yield lines_of(node), node.text()
