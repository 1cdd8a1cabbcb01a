"""The rules of the broken_imports family."""

from aria_hooks.checks.rule import Example, Rule
from aria_hooks.report import Category, Severity

_PYTHON = {"shop/__init__.py": "", "shop/money.py": "def total(cart):\n    return sum(cart)\n"}
_USES_TOTAL = {"shop/report.py": "from shop.money import total\n"}
_TYPESCRIPT = {"src/money.ts": "export const total = 0;\n"}
_MOVED = {"src/money.ts": None, "src/lib/money.ts": _TYPESCRIPT["src/money.ts"]}
_USES_MONEY = {"src/report.ts": "import { total } from './money';\n"}

MISSING_MODULE = Rule(
    "merge.missing-module",
    Severity.CRITICAL,
    Category.MERGE,
    "One side of the merge removes or moves a module that the other side starts to import",
    "Merge the target branch into the incoming one, and correct the import there.",
    bad=Example(_USES_MONEY, _TYPESCRIPT, ours=_MOVED),
    good=Example(_USES_MONEY, _TYPESCRIPT, ours={**_MOVED, "src/money.ts": "export * from './lib/money';\n"}),
)
MISSING_NAME = Rule(
    "merge.missing-name",
    Severity.CRITICAL,
    Category.MERGE,
    "One side of the merge removes or renames a name that the other side starts to import",
    MISSING_MODULE.fix,
    bad=Example(_USES_TOTAL, _PYTHON, ours={"shop/money.py": "def subtotal(cart):\n    return sum(cart)\n"}),
    good=Example(
        _USES_TOTAL, _PYTHON, ours={"shop/money.py": "def subtotal(cart):\n    return sum(cart)\n\ntotal = subtotal\n"}
    ),
)

RULES = (MISSING_MODULE, MISSING_NAME)
