"""`git` for the Bash tool, answered from the audited change. Real git would reach history that nobody masked."""

import re

from aria_hooks.deadline import Deadline
from aria_hooks.review.diff import shown_path
from aria_hooks.review.view import Refused, View, is_within

SUMMARY = "git diff [--name-only] [PATH], git log, git ls-files [PATH], git show BASE:PATH (before the change)"
_LISTINGS = ("--name-only", "--name-status", "--stat")
_MOST_CHARACTERS = 200_000  # more than any tool result may hold


def run(arguments: list[str], view: View, deadline: Deadline) -> str:
    options = [word for word in arguments[1:] if word.startswith("-") and word != "--"]
    operands = [word for word in arguments[1:] if not word.startswith("-")]
    match arguments[:1]:
        case ["diff"] if set(options) <= set(_LISTINGS):
            return _diff(operands, bool(options), view, deadline)
        case ["log"] if not operands and set(options) <= {"--oneline"}:
            return "\n".join(f"{commit.oid[:12]} {commit.subject}" for commit in reversed(view.change.commits))
        case ["ls-files"] if not options:
            return "\n".join(shown_path(file) for path in operands or ["."] for file in view.files_under(path))
        case ["show"] if not options and len(operands) == 1 and (name := re.match("(BASE|HEAD):(.+)", operands[0])):
            return view.text(view.resolve(name[2]), view.change.base if name[1] == "BASE" else view.change.head)
    raise Refused(f"git takes only these forms: {SUMMARY}")


def _diff(operands: list[str], names_only: bool, view: View, deadline: Deadline) -> str:
    folders = [view.resolve(path) for path in operands] or [""]
    text = ""
    for path, diff in view.diffs.items():
        deadline.check()
        if len(text) < _MOST_CHARACTERS and any(is_within(path, folder) for folder in folders):
            text += (diff.title if names_only else diff.render(diff.rows)) + "\n"
    if operands and not text:
        raise Refused("no changed file is under that path; git diff shows the audited change and takes no revision")
    return text
