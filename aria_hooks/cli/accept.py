import re
from argparse import ArgumentParser, Namespace
from datetime import date, timedelta

from aria_hooks.auditing.recent import recent_findings
from aria_hooks.errors import ConfigError
from aria_hooks.policy.waivers import waiver_path, waiver_text
from aria_hooks.render.terminal import say, warn
from aria_hooks.repo.git import Git
from aria_hooks.storage import write_atomically


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as the report shows it")
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why this is acceptable")
    parser.add_argument("--expires", metavar="WHEN", help="the last day it holds (2030-01-31), or days from now (30d)")


def run(options: Namespace) -> int:
    if not options.reason.strip():
        raise ConfigError("a waiver needs a reason")
    expires = _date(options.expires) if options.expires else None
    ids = [finding_id.lower() for finding_id in options.ids]
    for finding_id in ids:
        if not re.fullmatch("[0-9a-f]{12}", finding_id):
            raise ConfigError(f"{finding_id} is not a finding's id; the report shows it as `id` and 12 hex digits")
    with Git() as git:
        if git.work_tree is None:
            raise ConfigError("a bare repository has nowhere to keep a waiver")
        recent = recent_findings(git)
        for finding_id in ids:
            about, path = recent.get(finding_id, {}), waiver_path(finding_id)
            text = waiver_text(options.reason.strip(), expires, about)
            write_atomically(git.work_tree / path, text.encode(errors="replace"))
            if about:
                say(f"Accepted {about['rule']} in {about['path']}: wrote {path}")
            else:
                warn(f"Wrote {path}, but no recent audit in this clone showed that id. Check it against the report.")
    say("It counts at once, so try again now. Commit it to share it.")
    return 0


def _date(text: str) -> date:
    try:
        day = date.today() + timedelta(int(text[:-1])) if text.endswith("d") else date.fromisoformat(text)
    except (ValueError, OverflowError) as error:
        raise ConfigError(f"--expires takes a date (2030-01-31) or days (30d), not {text}") from error
    if day < date.today():
        raise ConfigError(f"--expires {text} is in the past")
    return day
