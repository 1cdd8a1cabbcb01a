"""The rules of the architecture family."""

from aria_hooks.checks.rule import Example, Files, Rule
from aria_hooks.config import Architecture, Forbidden, Settings
from aria_hooks.report import Category, Severity

_APP: Files = {"app/__init__.py": "", "app/api.py": "", "app/db.py": ""}
_UPWARD: Files = {"app/db.py": "from app import api\n"}
_DOWNWARD: Files = {"app/api.py": "from app import db\n"}
_LAYERED = Settings(architecture=Architecture(layers=(("app/api", "app/db"),)))
_NO_DJANGO = Settings(architecture=Architecture(forbidden=(Forbidden("app/db", ("django",)),)))
_FEATURES: Files = {"src/cart/index.ts": "", "src/search/index.ts": "", "src/money.ts": ""}
_APART = Settings(architecture=Architecture(independent=(("src/cart", "src/search"),)))
_ACYCLIC = Settings(architecture=Architecture(no_cycles=("app",)))
_CONTRACT = """\
[importlinter]
root_package = app

[importlinter:contract:layers]
name = Layers
type = layers
containers = app
exhaustive = true
layers =
    api
    db
"""
_LINTED: Files = {**_APP, ".importlinter": _CONTRACT}

LAYERS = Rule(
    "architecture.layers",
    Severity.CRITICAL,
    Category.ARCHITECTURE,
    "A lower layer imports a higher one",
    "Move the shared code down a layer, or have the higher layer pass it in.",
    bad=Example(_UPWARD, _APP, settings=_LAYERED),
    good=Example(_DOWNWARD, _APP, settings=_LAYERED),
)
FORBIDDEN = Rule(
    "architecture.forbidden",
    Severity.CRITICAL,
    Category.ARCHITECTURE,
    "A module imports something that it is forbidden to",
    "Remove the import, or move the code that needs it to a module that may use it.",
    bad=Example({"app/db.py": "from django.http import Http404\n"}, _APP, settings=_NO_DJANGO),
    good=Example({"app/api.py": "from django.http import Http404\n"}, _APP, settings=_NO_DJANGO),
)
INDEPENDENT = Rule(
    "architecture.independent",
    Severity.CRITICAL,
    Category.ARCHITECTURE,
    "One of two independent modules imports the other",
    "Move what both need into a module that neither owns.",
    bad=Example({"src/cart/index.ts": "import { price } from '../search';\n"}, _FEATURES, settings=_APART),
    good=Example({"src/cart/index.ts": "import { price } from '../money';\n"}, _FEATURES, settings=_APART),
)
CYCLE = Rule(
    "architecture.cycle",
    Severity.CRITICAL,
    Category.ARCHITECTURE,
    "An import closes a new cycle",
    "Move what the modules share into one that imports none of them.",
    bad=Example(_UPWARD, {**_APP, **_DOWNWARD}, settings=_ACYCLIC),
    good=Example(_UPWARD, _APP, settings=_ACYCLIC),
)
UNDECLARED_LAYER = Rule(
    "architecture.undeclared-layer",
    Severity.CRITICAL,
    Category.ARCHITECTURE,
    "A new module is not a layer of an exhaustive import-linter contract",
    "Move it into a layer, or add it to the contract's `layers` or `exhaustive_ignores`.",
    bad=Example({"app/helpers.py": "LIMIT = 10\n"}, _LINTED),
    good=Example({"app/helpers.py": "LIMIT = 10\n", ".importlinter": _CONTRACT + "    helpers\n"}, _LINTED),
)
CONTRACT_WEAKENED = Rule(
    "architecture.contract-weakened",
    Severity.MAJOR,
    Category.ARCHITECTURE,
    "An import-linter contract is removed or weakened",
    "Restore the contract, or have whoever owns the architecture agree to the change.",
    bad=Example({".importlinter": _CONTRACT + "ignore_imports = app.db -> app.api\n"}, _LINTED),
    good=Example({".importlinter": _CONTRACT + "    (models)\n"}, _LINTED),
)

RULES = (LAYERS, FORBIDDEN, INDEPENDENT, CYCLE, UNDECLARED_LAYER, CONTRACT_WEAKENED)
