"""Routes that stay while the guard that protected them goes."""

import re
from collections.abc import Iterator, Sequence

from aria_hooks.checks import paths
from aria_hooks.checks.bare_code import is_written_here
from aria_hooks.checks.families.security.faults import TooComplex
from aria_hooks.checks.families.security.guards import (
    Route,
    checks_rights,
    is_guard,
    is_unrelated,
    names_in,
    says_public,
    sets_a_condition,
)
from aria_hooks.checks.families.security.languages import language_for
from aria_hooks.checks.families.security.rules import GUARD
from aria_hooks.checks.families.security.sites import root_of, words_of
from aria_hooks.checks.novelty import added_text, has_any
from aria_hooks.repo.change import Change, FileChange
from aria_hooks.report import Finding, Severity, Unaudited

MAX_EDITED_WORDS = 20  # past this the handler was reworked, perhaps for visitors

_OPEN_BY_NATURE = (
    r"\b(?:log ?in|log ?out|sign ?in|sign ?up|register|health\w*|ping|public|robots|favicon|webhooks?|callback|forgot"
    r"|reset password|password reset|about|home|landing|docs)\b"
)
_REFUSES = r"(?i)\b40[13]\b|unauthori[sz]ed|forbidden|permission_?denied"
# How frameworks apply a guard to many routes from one place.
_CENTRAL = (
    *(".use(", ".Use(", ".Group(", "before_request", "before_app_request", "Middleware", "dependencies=", "APP_GUARD"),
    *("useGlobalGuards", "addHook(", "DEFAULT_PERMISSION_CLASSES", ".authenticated()", ".hasRole(", "layer(", ".wrap("),
    *("before_action", "authenticate :"),
)
_GLOBAL = ("LoginRequiredMiddleware", "APP_GUARD", "useGlobalGuards", "anyRequest().authenticated()", "before_request")


def check(change: Change, files: Sequence[FileChange]) -> Iterator[Finding | Unaudited]:
    elsewhere = _Elsewhere(change)
    for file in filter(is_written_here, files):
        try:
            yield from _check_file(file, elsewhere)
        except TooComplex as limit:
            yield Unaudited(file.path, f"its routes were not compared: {limit}")


def _check_file(file: FileChange, elsewhere: _Elsewhere) -> Iterator[Finding]:
    guarded = [route for route in _routes(file.path, file.old_text) if any(map(is_guard, route.wrappers))]
    routes = _routes(file.path, file.new_text) if guarded else []
    now, covered = _by_name(routes), _behind_other_routes(routes)
    for old in guarded:
        twins = next((now[name] for name in old.names if name in now), None)
        home, twins = (file, twins) if twins else elsewhere.moved(old, file)
        # Routes that share a name cannot be told apart, so all of them must have lost it.
        grades = [_severity(old, new) for new in twins]
        if not grades or not all(grades) or twins[0].names in covered:
            continue
        if severity := elsewhere.adjust(grades[0], old, twins[0], home):
            yield _finding(home, old, twins[0], severity)


def _routes(path: str, text: str | None) -> list[Route]:
    name = paths.language_of(path) or ""
    language = language_for(name)
    if not text or not has_any(text, language.ROUTE_WORDS):
        return []
    return list(language.routes(root_of(text, name)))


def _by_name(routes: Sequence[Route]) -> dict[str, list[Route]]:
    named: dict[str, list[Route]] = {}
    for route in routes:
        for name in route.names:
            named.setdefault(name, []).append(route)
    return {name: twins[:20] for name, twins in named.items()}


def _behind_other_routes(routes: Sequence[Route]) -> set[tuple[str, ...]]:
    """Views that no decorator registers, and that are now a guarded view's helper or only pass on to guarded ones."""
    guarded = {route.names[0]: route for route in routes if any(map(is_guard, route.wrappers))}
    helpers = {name for route in guarded.values() for name in _called_in(route.body)}
    return {
        route.names
        for route in routes
        if len(route.names) == 1 and (route.names[0] in helpers or not _called_in(route.body).isdisjoint(guarded))
    }


def _called_in(body: str) -> set[str]:
    return set(re.findall(r"(?<![\w.])(\w+)\(\s*request\b", body))


def _severity(old: Route, new: Route) -> Severity | None:
    lost = [name for name in old.wrappers - new.wrappers if is_guard(name)]
    gained = new.wrappers - old.wrappers
    is_no_longer_exempt = any(map(says_public, old.wrappers - new.wrappers))
    if not lost or is_no_longer_exempt or _checks_inside(new.body) - _checks_inside(old.body):
        return None
    if any(map(is_guard, new.wrappers)):
        is_widened = any(map(checks_rights, lost)) and not any(map(checks_rights, new.wrappers))
        return Severity.MAJOR if is_widened and not any(map(is_guard, gained)) else None
    if any(sets_a_condition(name) and not says_public(name) for name in gained):
        return None
    if re.search(_OPEN_BY_NATURE, words_of(" ".join(new.names).rpartition(".")[2])):
        return Severity.MINOR
    # Something new may be the guard under a name that says nothing, and a check inside may be enough.
    is_unsure = any(says_public(name) or not is_unrelated(name) for name in gained) or re.search(_REFUSES, new.body)
    is_rewritten = len(set(old.body.split()) ^ set(new.body.split())) > MAX_EDITED_WORDS
    return Severity.MAJOR if is_unsure or is_rewritten else Severity.CRITICAL


def _checks_inside(body: str) -> set[str]:
    return {*re.findall(_REFUSES, body), *(name for name in names_in(body) if is_guard(name.rpartition(".")[2]))}


def _finding(file: FileChange, old: Route, new: Route, severity: Severity) -> Finding:
    lost = ", ".join(f"`{name}`" for name in sorted(old.wrappers - new.wrappers) if is_guard(name))
    kept = ", ".join(f"`{name}`" for name in sorted(new.wrappers) if is_guard(name))
    message = f"`{new.names[0]}` lost {lost}, and " + (f"only {kept} guards it now" if kept else "has no guard left")
    evidence = file.new_lines[new.line - 1]
    return GUARD.finding(file.path, new.line, message, evidence, severity=severity, key=new.names[0])


class _Elsewhere:
    """What the rest of the change and the repository say about a route."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._routes: dict[str, dict[str, list[Route]]] = {}
        self._central: dict[str, list[tuple[str, str]]] = {}

    def moved(self, old: Route, source: FileChange) -> tuple[FileChange, list[Route]]:
        """Two modules often have a `GET /` or an `index`, so it must have kept its body too."""
        body = old.body.split()
        longest = max(body, key=len, default="")
        for file in self._code_like(source):
            if file is not source and len(longest) > 3 and longest in added_text(file):
                if file.path not in self._routes:
                    self._routes[file.path] = _by_name(_routes(file.path, file.new_text))
                twins = [route for name in old.names for route in self._routes[file.path].get(name, ())]
                if same := [
                    route for route in twins if route.body.split() == body and route.line in file.added_numbers
                ]:
                    return file, same
        return source, []

    def adjust(self, severity: Severity | None, old: Route, new: Route, home: FileChange) -> Severity | None:
        """A guard that moved to a central place is no loss. One that was there already may cover the route."""
        if severity is not Severity.CRITICAL and any(map(is_guard, new.wrappers)):
            return severity
        lost = {name.rpartition(".")[2] for name in old.wrappers - new.wrappers if is_guard(name)}
        handler = new.names[0].rpartition(".")[2]
        for file in self._code_like(home):
            added = added_text(file)
            if has_any(added, _CENTRAL) or (file is not home and handler in added):
                code = re.sub(r"(?m)^\s*(?:import|from|use|#|//|skip_).*", "", added)
                if any(map(is_guard, names_in(code))) and (file is not home or "before_action" not in added):
                    return None if has_any(code, lost) or has_any(code, _GLOBAL) else Severity.MAJOR
        is_covered = any(
            has_any(line, _GLOBAL) or (path != home.path and has_any(line, lost))
            for path, line in self._central_lines(paths.suffix_of(home.path))
        )
        return Severity.MAJOR if is_covered and severity is Severity.CRITICAL else severity

    def _code_like(self, file: FileChange) -> Iterator[FileChange]:
        suffix = paths.suffix_of(file.path)
        return (f for f in self._change.files if paths.suffix_of(f.path) == suffix and paths.is_product_code(f.path))

    def _central_lines(self, suffix: str) -> list[tuple[str, str]]:
        if suffix not in self._central:
            matches = self._change.head.grep({*_CENTRAL, *_GLOBAL}, [f"*.{suffix}"])
            self._central[suffix] = [
                (match.path, match.text)
                for match in matches
                if paths.is_product_code(match.path) and _is_central(match.path, match.text)
            ]
        return self._central[suffix]


def _is_central(path: str, line: str) -> bool:
    if "before_action" in line:
        return "skip_" not in line and has_any(path, ("application_", "base_", "concerns/"))
    if "before_request" in line:
        return any(map(is_guard, names_in(line))) or has_any(path, ("auth", "security"))
    return not line.lstrip().startswith(("import", "from", "#", "//")) and not re.search(r"(?i)\.(?:get|post)\(", line)
