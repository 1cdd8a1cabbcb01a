from argparse import ArgumentParser, Namespace

from aria_hooks.hooks.installation import Installation
from aria_hooks.policy.switch import opt_in_flag
from aria_hooks.render.terminal import say
from aria_hooks.repo.git import Git
from aria_hooks.storage import forget


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Settings and waivers stay. pre-commit and prek do not put the hooks back; `aria-audit install` does."
    )


def run(options: Namespace) -> int:
    with Git() as git:
        Installation(git).uninstall()
        forget(opt_in_flag(git))
    say("Removed the hooks, and restored the ones that were there before.")
    return 0
