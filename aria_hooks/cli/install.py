from argparse import ArgumentParser, Namespace

from aria_hooks.hooks.installation import Installation
from aria_hooks.hooks.shims import Launch
from aria_hooks.policy.switch import Switch
from aria_hooks.render.terminal import say
from aria_hooks.repo.git import Git
from aria_hooks.repo.snapshot import Snapshot


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Hooks that are already there keep running."


def run(options: Namespace) -> int:
    with Git() as git:
        install_hooks(git)
        if not Switch(Snapshot.at(git, git.resolve("HEAD"))).is_enabled:
            say("The audit itself is off. `aria-audit init` turns it on.")
    return 0


def install_hooks(git: Git) -> None:
    say(f"Installed the hooks {Installation(git).install(Launch())}.")
