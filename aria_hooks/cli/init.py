from argparse import ArgumentParser, Namespace

from aria_hooks.cli.install import install_hooks
from aria_hooks.config import CONFIG_PATH
from aria_hooks.errors import AuditError
from aria_hooks.hooks.reporting import show_notice_once
from aria_hooks.policy.governing import work_tree_policy
from aria_hooks.policy.json_text import with_value
from aria_hooks.policy.settings import SWITCH
from aria_hooks.policy.switch import opt_in_flag
from aria_hooks.render.terminal import say
from aria_hooks.repo.git import Git, decode_path, encode_path
from aria_hooks.storage import write_atomically

_NEW_CONFIG = '{\n  "experiments": {\n    "agent_team_audit": true\n  }\n}\n'


def configure(parser: ArgumentParser) -> None:
    parser.epilog = f"Every other key of {CONFIG_PATH} is kept as it is."


def run(options: Namespace) -> int:
    with Git() as git:
        if git.work_tree is None:
            raise AuditError("a bare repository has no merges to gate; `aria-audit run --base REV` works here")
        settings = work_tree_policy(git).settings
        show_notice_once(git, settings.language)
        if not settings.enabled:
            file = (git.work_tree / CONFIG_PATH).resolve()
            text = decode_path(git.work_file(CONFIG_PATH) or b"")
            switched_on = with_value(text, SWITCH, True) if text.strip("\ufeff \t\r\n") else _NEW_CONFIG
            write_atomically(file, encode_path(switched_on), file.stat().st_mode if file.exists() else None)
        write_atomically(opt_in_flag(git), b"")
        say(f"The audit is on in {CONFIG_PATH}. Commit that file to share it.")
        install_hooks(git)
    return 0
