"""Runs an audit for a hook and shows the result."""

import sys
from collections.abc import Sequence

from aria_hooks.auditing.pipeline import run_audit
from aria_hooks.auditing.recent import remember_findings
from aria_hooks.auditing.request import Options, Request
from aria_hooks.hooks.shims import own_command
from aria_hooks.render.as_text import Occasion, render
from aria_hooks.render.labels import labels_in
from aria_hooks.render.progress import LiveProgress
from aria_hooks.render.terminal import wants_colour, warn, write
from aria_hooks.repo.git import Git
from aria_hooks.report import Report
from aria_hooks.storage import remember


def audit_and_report(
    request: Request, banner: str, steps: Sequence[tuple[str, str]] = (), consequence: str = ""
) -> int:
    report = audit_with_progress(request, Options())
    show_notice_once(request.change.git, report.language)
    show(report, Occasion(banner, tuple(steps), consequence))
    return int(report.blocked)


def audit_with_progress(request: Request, options: Options) -> Report:
    with LiveProgress() as progress:
        report = run_audit(request, options._replace(progress=progress, may_fork=True))
    remember_findings(request.change.git, report)
    return report


def show(report: Report, occasion: Occasion | None = None) -> None:
    program = own_command() if report.blocked else ""
    write(render(report, colour=wants_colour(sys.stdout), occasion=occasion, program=program), sys.stdout)


def show_notice_once(git: Git, language: str) -> None:
    flag = git.clone_state / "notice-shown"
    if not flag.exists():
        warn(labels_in(language)["experimental"] + "\n")
        remember(flag, "")
