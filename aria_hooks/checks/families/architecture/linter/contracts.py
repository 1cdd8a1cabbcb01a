"""import-linter's contract types, as bans. Each also says what it promises, so that two versions can be compared."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import re2

from aria_hooks.checks.families.architecture import rules
from aria_hooks.checks.families.architecture.chains import Ban, never
from aria_hooks.checks.families.architecture.linter.config import Config, NotUnderstood, Options
from aria_hooks.checks.families.architecture.linter.modules import is_within
from aria_hooks.checks.rule import Rule

type Expand = Callable[[Iterable[str]], list[str]]  # from module expressions to the modules they name

_COMMON_OPTIONS = {"id", "name", "type", "broken_contract_guidance"}
_IGNORE_OPTIONS = {"ignored_imports", "unmatched_ignored_imports_alerting"}


class Promise(NamedTuple):
    """That `source` does not import `target`, both as module expressions."""

    source: str
    target: str
    indirect: bool = True
    as_packages: bool = True


class Contract:
    OPTIONS: tuple[str, ...] = ()

    def __init__(self, options: Options) -> None:
        if unknown := sorted(options.values.keys() - _COMMON_OPTIONS - _IGNORE_OPTIONS - set(self.OPTIONS)):
            raise NotUnderstood(f"the option `{unknown[0]}` is not known")
        self.options = options
        self.ignored = [_import_expression(line) for line in options.lines("ignored_imports")]
        self.ignored += map(_import_expression, options.lines("allowed_imports"))
        self.read()

    def read(self) -> None:
        raise NotImplementedError

    def bans(self, expand: Expand) -> Iterator[Ban]:
        raise NotImplementedError

    def required(self, expand: Expand) -> list[str]:
        """The modules that must exist, unless they are outside packages."""
        raise NotImplementedError

    def promises(self) -> list[Promise]:
        raise NotImplementedError

    def concessions(self, old: Contract) -> set[str]:
        """What this type's own options allow that the older contract did not."""
        return set()

    def ignores(self, importer: str, imported: str) -> bool:
        return any(matches(left, importer) and matches(right, imported) for left, right in self.ignored)

    def expressions(self, key: str, *, required: bool = True) -> list[str]:
        return [_module_expression(line) for line in self.options.lines(key, required=required)]

    def ban(self, rule: Rule, source: str, targets: Collection[str], layers: Collection[str] = ()) -> Ban:
        """Between packages. Where one holds another, a module belongs to the inner one."""
        owner = _owner({source, *targets, *layers})
        return Ban(
            rule,
            is_source=lambda node: owner(node) == source,
            is_target=lambda node: owner(node) in targets,
            may_relay=lambda node: owner(node) is None,
            explain=lambda _, target: self.explain(source, owner(target)),
        )

    def explain(self, source: str, target: str | None) -> str:
        return f'By the contract "{self.options.name}", {source} may not import {target}'


class Layers(Contract):
    OPTIONS = ("layers", "containers", "exhaustive", "exhaustive_ignores")

    def read(self) -> None:
        self.containers = self.expressions("containers", required=False)
        self.is_exhaustive = self.options.flag("exhaustive")
        self.unlayered = set(self.options.lines("exhaustive_ignores"))
        self.above: dict[str, list[str]] = {}  # for each layer, those that it may not import
        self.optional: set[str] = set()
        for line in self.options.lines("layers", required=True):
            if "|" in line and ":" in line:
                raise NotUnderstood(f"the layer `{line}` mixes `|` and `:`")
            written = [name.strip() for name in line.replace(":", "|").split("|")]
            names, higher = [name.strip("()") for name in written], list(self.above)
            self.optional.update(name.strip("()") for name in written if name.startswith("("))
            for name in names:
                if name in self.above or "*" in name or not name:
                    raise NotUnderstood(f"the layer `{name}` is repeated, empty or a wildcard")
                self.above[name] = higher + [other for other in names if other != name and "|" in line]

    def bans(self, expand: Expand) -> Iterator[Ban]:
        for prefix in _prefixes(expand(self.containers), self.containers):
            layers = [prefix + name for name in self.above]
            for name, above in self.above.items():
                yield self.ban(rules.LAYERS, prefix + name, {prefix + other for other in above}, layers)

    def required(self, expand: Expand) -> list[str]:
        prefixes = _prefixes(expand(self.containers), self.containers)
        return [prefix + name for prefix in prefixes for name in self.above if name not in self.optional]

    def promises(self) -> list[Promise]:
        pairs = [(name, other) for name, above in self.above.items() for other in above]
        return [
            Promise(p + name, p + other) for p in _prefixes(self.containers, self.containers) for name, other in pairs
        ]

    def concessions(self, old: Contract) -> set[str]:
        if not isinstance(old, Layers) or not old.is_exhaustive:
            return set()
        if not self.is_exhaustive:
            return {"modules outside the layers"}
        return {f"{name} outside the layers" for name in self.unlayered - old.unlayered}

    def declares(self, name: str) -> bool:
        return not self.is_exhaustive or name in self.above or name in self.unlayered


class Independence(Contract):
    OPTIONS = ("modules",)

    def read(self) -> None:
        self.modules = self.expressions("modules")

    def bans(self, expand: Expand) -> Iterator[Ban]:
        modules = set(expand(self.modules))
        return (self.ban(rules.INDEPENDENT, module, modules - {module}) for module in sorted(modules))

    def required(self, expand: Expand) -> list[str]:
        return expand(self.modules)

    def promises(self) -> list[Promise]:
        among_themselves = [(module, module) for module in self.modules if "*" in module]
        return [Promise(*pair) for pair in (*permutations(self.modules, 2), *among_themselves)]


class Forbidden(Contract):
    OPTIONS = ("source_modules", "forbidden_modules", "allowed_imports", "allow_indirect_imports", "as_packages")

    def read(self) -> None:
        self.sources = self.expressions("source_modules")
        self.targets = self.expressions("forbidden_modules")
        self.indirect = not self.options.flag("allow_indirect_imports")
        self.as_packages = self.options.flag("as_packages", default=True)

    def bans(self, expand: Expand) -> Iterator[Ban]:
        targets = expand(self.targets)
        for source in expand(self.sources):
            others = [target for target in targets if target != source]
            if not self.as_packages:
                yield Ban(rules.FORBIDDEN, source.__eq__, set(others).__contains__, self._relays, self.explain)
                continue
            # Each pair is a contract of its own. Those that do not overlap the source can share a search.
            overlapping = [target for target in others if is_within(target, source) or is_within(source, target)]
            for group in (set(others) - set(overlapping), *({target} for target in overlapping)):
                yield self.ban(rules.FORBIDDEN, source, group)._replace(may_relay=self._relays)

    def required(self, expand: Expand) -> list[str]:
        return expand(self.sources + self.targets)

    def promises(self) -> list[Promise]:
        return [Promise(*pair, self.indirect, self.as_packages) for pair in product(self.sources, self.targets)]

    def _relays(self, node: str) -> bool:
        return self.indirect


class Protected(Contract):
    OPTIONS = ("protected_modules", "allowed_importers", "as_packages")

    def read(self) -> None:
        self.protected = self.expressions("protected_modules")
        self.allowed = self.expressions("allowed_importers")
        self.as_packages = self.options.flag("as_packages", default=True)

    def bans(self, expand: Expand) -> Iterator[Ban]:
        allowed = expand(self.allowed)
        return (self._protect(module, allowed) for module in expand(self.protected))

    def required(self, expand: Expand) -> list[str]:
        return expand(self.protected + self.allowed)

    def promises(self) -> list[Promise]:
        return [Promise("**", module, False, self.as_packages) for module in self.protected]

    def concessions(self, old: Contract) -> set[str]:
        before = old.allowed if isinstance(old, Protected) else []
        return {f"{module} as an importer" for module in self.allowed if module not in before}

    def _protect(self, module: str, allowed: list[str]) -> Ban:
        def is_among(node: str, modules: Iterable[str]) -> bool:
            return any(is_within(node, other) if self.as_packages else node == other for other in modules)

        return Ban(
            rules.FORBIDDEN,
            is_source=lambda node: not is_among(node, [module, *allowed]),
            is_target=lambda node: is_among(node, [module]),
            may_relay=never,
            explain=self.explain,
        )


_TYPES = {"layers": Layers, "independence": Independence, "forbidden": Forbidden, "protected": Protected}


def read_contract(config: Config, options: Options) -> Contract:
    kind = options.text("type")
    if kind not in _TYPES or kind in config.custom_types:
        raise NotUnderstood(f"contracts of the type `{kind}` are not understood; `lint-imports` checks them")
    return _TYPES[kind](options)


def understood(config: Config, options: Options) -> Contract | None:
    with suppress(NotUnderstood):
        return read_contract(config, options)
    return None


def matches(expression: str, module: str) -> bool:
    """`*` stands for one name, and `**` for one or more."""
    return _matcher(expression)(module) if "*" in expression else expression == module


@cache
def _matcher(expression: str) -> Callable[[str], bool]:
    wildcards = {"*": "[^.]+", "**": ".+"}
    pattern = re2.compile(r"\.".join(wildcards.get(part) or re2.escape(part) for part in expression.split(".")))
    return cache(lambda module: pattern.fullmatch(module.encode(errors="replace").decode()) is not None)


def _module_expression(text: str) -> str:
    if not text or any("*" in part and part not in ("*", "**") for part in text.split(".")):
        raise NotUnderstood(f"`{text}` is not a module; a wildcard stands for a whole name")
    return text


def _import_expression(text: str) -> tuple[str, str]:
    sides = text.split("->")
    if len(sides) != 2:
        raise NotUnderstood(f"`{text}` is not of the form `importer -> imported`")
    return _module_expression(sides[0].strip()), _module_expression(sides[1].strip())


def _prefixes(containers: list[str], written: list[str]) -> list[str]:
    return [f"{container}." for container in containers] if written else [""]


def _owner(packages: Collection[str]) -> Callable[[str], str | None]:
    @cache
    def owner(module: str) -> str | None:
        while module and module not in packages:
            module = module.rpartition(".")[0]
        return module or None

    return owner
