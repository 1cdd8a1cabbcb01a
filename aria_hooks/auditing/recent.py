"""The findings that were shown lately, so that `accept` can say what an id stands for."""

import json

from aria_hooks.repo.git import Git
from aria_hooks.report import Report
from aria_hooks.storage import recall, remember

_KEPT = 2000


def remember_findings(git: Git, report: Report) -> None:
    shown = {f.id: {"rule": f.rule, "path": f.path, "message": f.message} for f in reversed(report.findings)}
    if shown:
        older = [(key, about) for key, about in recent_findings(git).items() if key not in shown]
        remember(git.clone_state / "recent", json.dumps(dict([*older, *shown.items()][-_KEPT:])))


def recent_findings(git: Git) -> dict[str, dict[str, str]]:
    try:
        return dict(json.loads(recall(git.clone_state / "recent")))
    except ValueError, TypeError:
        return {}
