import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from aria_hooks.auditing.request import Options
from aria_hooks.auditing.targets import choose_target, repository_paths
from aria_hooks.levels import Point
from aria_hooks.programs import INSIDE_AUDIT
from aria_hooks.render import FORMATS, render_report
from aria_hooks.render.terminal import say, warn, write
from aria_hooks.repo.git import Git


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "With no target: the staged change, or else this branch against the default branch."
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="audit these files whole, or narrow --base or --staged to them")
    add("--base", metavar="REV", help="audit what merging --head into REV would bring")
    add("--head", metavar="REV", help="the incoming side (default: HEAD)")
    add("--staged", action="store_true", help="audit the staged change")
    add("--all", action="store_true", help="audit every tracked file")
    add("--point", choices=[point.value for point in Point], default="pre_merge", help="picks the team")
    add("--agent", action="append", default=[], metavar="NAME", help="add an agent to the team; may be repeated")
    add("--agent-dir", action="append", default=[], type=Path, metavar="DIR", help="load more agents from DIR")
    add("--format", choices=FORMATS, default="text")
    add("--output", type=Path, metavar="FILE", help="write the report to FILE")
    add("--strict", action="store_true", help="block when part of the change was not audited")
    add("--no-cache", action="store_true", help="neither read nor write the cache")


def run(options: Namespace) -> int:
    if os.environ.get(INSIDE_AUDIT):
        warn("aria-audit: already inside an audit, so nothing was done.")
        return 0
    with Git() as git:
        request = choose_target(
            git,
            Point(options.point),
            base=options.base,
            head=options.head,
            staged=options.staged,
            everything=options.all,
            paths=repository_paths(git, options.paths, Path.cwd()),
        )
        if options.format == "text" and not (options.output or request.change.files or request.change.commits):
            say(f"aria-audit: nothing to audit: {request.subject}.")
            return 0
        request.change.start_diff()  # git works while the rest is imported
        from aria_hooks.hooks.reporting import audit_with_progress, show
        from aria_hooks.render.labels import headline

        wanted = Options(options.agent, options.agent_dir, strict=options.strict, use_cache=not options.no_cache)
        report = audit_with_progress(request, wanted)
    if options.output:
        options.output.parent.mkdir(parents=True, exist_ok=True)
        options.output.write_text(render_report(report, options.format), encoding="utf-8")
        warn(f"aria-audit: {headline(report)}; the report is in {options.output}")
    elif options.format == "text":
        show(report)
    else:
        write(render_report(report, options.format), sys.stdout)
    return int(report.blocked)
