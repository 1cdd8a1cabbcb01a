"""Passwords in URLs."""

import re
from collections.abc import Iterator

from aria_hooks.checks.credentials.randomness import is_patterned, is_placeholder, is_random, is_reference
from aria_hooks.checks.credentials.secret import MASK, Secret
from aria_hooks.report import Severity

KIND = "url-password"
# The password may hold an unescaped @, as people write it, or the slashes of base64.
_URL = r"://[^\s:/?#\"'`<>]{0,200}:([^\s/\"'`<>\\]{1,300}|[A-Za-z0-9+/=]{16,100})@([^\s/?#@:\"'`<>,;)\\]{1,255})"
_STOCK_WORDS = (
    "pass pwd pw secret token key user admin root test guest postgres mysql redis mongo rabbit dev local demo foo bar "
    "baz hunter2 letmein qwerty p@ss p%40ss s3cr3t x-oauth-basic tiger"
)
_LOCAL_ENDINGS = (".localhost", ".local", ".test", ".invalid", ".localdomain", ".docker.internal")


def find_url_passwords(text: str) -> Iterator[Secret]:
    if "://" not in text or "@" not in text:
        return
    for match in re.finditer(_URL, text):
        password, host = match.groups()
        if not is_reference(password) and not _is_port_or_path(password):
            scheme = re.split(r"[^\w+]", text[max(0, match.start() - 30) : match.start()])[-1]
            shown = f"{scheme}://…:{MASK}@{host}"
            yield Secret(KIND, _severity(password, host.lower()), match.span(1), (match.span(1),), (password,), shown)


def _is_port_or_path(password: str) -> bool:
    return bool(re.match(r"\d+[?#/]", password)) or ("/" in password and not is_random(password, 0.3))


def is_stock_password(password: str) -> bool:
    """What manuals and local setups use."""
    lowered = password.lower()
    is_generated = len(password) >= 12 and is_random(password, 0.3)
    is_stock = any(word in lowered for word in _STOCK_WORDS.split()) and not is_generated
    return is_stock or len(password) < 6 or is_placeholder(password) or is_patterned(password)


def _severity(password: str, host: str) -> Severity | None:
    is_variable = host.startswith(("$", "{", "%"))
    is_local = (
        ("." not in host and not is_variable) or host.endswith(_LOCAL_ENDINGS) or host.startswith(("127.", "0.0.0.0"))
    )
    if is_local or is_stock_password(password) or re.search(r"\{\w*\}|%[sdv]$", password):
        return None
    if len(password) >= 12 and is_random(password):
        return Severity.MAJOR if is_variable else Severity.CRITICAL
    if is_placeholder(host) or is_variable or host.startswith(("host.", "my", "some")):
        return None
    return Severity.CRITICAL if len(password) >= 8 and re.search(r"\d", password) else Severity.MAJOR
