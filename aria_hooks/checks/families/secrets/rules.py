"""One rule for each kind of token in the table of formats, and three for secrets without a vendor."""

from collections.abc import Iterator
from functools import cache

from aria_hooks.checks.credentials import assignments, keys, urls
from aria_hooks.checks.credentials.formats import FORMATS, NAMED_FORMATS
from aria_hooks.checks.credentials.shapes import Format, NamedFormat
from aria_hooks.checks.families.secrets.fakes import fake, fake_private_key, fake_token
from aria_hooks.checks.rule import Example, Rule
from aria_hooks.repo.change import Commit
from aria_hooks.report import Category, Severity

_FIX = "Revoke it and issue a new one, then read that from the environment or a secret store."
_HARD_CODED_CREDENTIAL, _HARD_CODED_KEY, _HARD_CODED_PASSWORD = 798, 321, 259


def all_rules() -> Iterator[Rule]:
    return map(rule_of, (keys.KIND, urls.KIND, assignments.KIND, *_rows()))


@cache
def rule_of(kind: str) -> Rule:
    if kind == keys.KIND:
        bad = Example({"deploy/server.pem": fake_private_key()})
        good = Example({"deploy/server.pem": fake_private_key("PUBLIC KEY")})
        fix = "Replace the key pair, and keep the private key in a secret store or a file that git ignores."
        summary = "A private key is committed"
        return Rule(f"secrets.{kind}", Severity.CRITICAL, Category.SECURITY, summary, fix, bad, good, _HARD_CODED_KEY)
    if kind == urls.KIND:
        url = fake("postgres://shop:{alnum:20}@db.shop.internal/orders")
        return _rule(kind, "password in a URL", "DATABASE_URL", url, cwe=_HARD_CODED_PASSWORD)
    if kind == assignments.KIND:
        return _rule(kind, "random value with a secret's name", "SECRET_KEY", fake("{alnum:40}"), Severity.MAJOR)
    row = _rows()[kind]
    if isinstance(row, NamedFormat):
        return _rule(kind, row.title, row.names.split()[0], fake(row.body))
    return _rule(kind, row.title, kind.upper().replace("-", "_").lstrip("1"), fake_token(row), row.severity)


def fix_in_history(commit: Commit) -> str:
    start = f"{commit.oid[:12]}^" if commit.parents else "--root"
    keep_merges = " --rebase-merges" if len(commit.parents) > 1 else ""
    return (
        "Rotate it: whoever has fetched the branch has it. To get it out, run "
        f"`git rebase -i{keep_merges} {start}` on the branch and edit that commit, or merge with `git merge --squash`."
    )


@cache
def _rows() -> dict[str, Format | NamedFormat]:
    rows: dict[str, Format | NamedFormat] = {}
    for row in FORMATS:
        rows.setdefault(row.kind, row)
    for named in NAMED_FORMATS:
        rows.setdefault(named.kind, named)
    return rows


def _rule(
    kind: str,
    title: str,
    name: str,
    value: str,
    severity: Severity = Severity.CRITICAL,
    cwe: int = _HARD_CODED_CREDENTIAL,
) -> Rule:
    bad = Example({"app/settings.py": f'{name} = "{value}"\n'})
    good = Example({"app/settings.py": f'{name} = os.environ["{name}"]\n'})
    return Rule(f"secrets.{kind}", severity, Category.SECURITY, f"Committed {title}", _FIX, bad, good, cwe)
