"""Checks a project's import-linter contracts, without running or importing anything of the project's."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from aria_hooks.checks.families.architecture import rules
from aria_hooks.checks.families.architecture.chains import findings, new_breaches
from aria_hooks.checks.families.architecture.graph import Delta
from aria_hooks.checks.families.architecture.linter.config import Config, NotUnderstood, Options, read_config
from aria_hooks.checks.families.architecture.linter.contracts import Layers, matches, read_contract, understood
from aria_hooks.checks.families.architecture.linter.modules import Modules, is_within, may_add_edges, module_delta
from aria_hooks.checks.families.architecture.linter.weakening import weakenings
from aria_hooks.checks.imports.sources import Sources
from aria_hooks.repo.change import Change
from aria_hooks.repo.snapshot import Snapshot
from aria_hooks.report import Finding, Unaudited


def check_linter(change: Change, old_files: list[str], new_files: list[str]) -> Iterator[Finding | Unaudited]:
    """For one folder, given the files in it that may configure import-linter before and after the change."""
    old = _readable(change.base, old_files)
    new_files = new_files or [file.path for file in change.files if file.old_path in old_files and file.new]
    new = _readable(change.head, new_files) if _differs(change, old_files, new_files) else old
    if config := old if old and old.contracts else new:
        project = _Project(change, config, new)
        if old and new is not old:
            yield from weakenings(change, old, new, project)
        yield from project.check()
    elif any(file.path.endswith(".py") or file.path in new_files for file in change.files):
        try:
            read_config(change.head, new_files)
        except NotUnderstood as error:
            yield Unaudited(new_files[0], f"import-linter's contracts were not checked: {error}")


def _readable(snapshot: Snapshot, files: list[str]) -> Config | None:
    with suppress(NotUnderstood):
        return read_config(snapshot, files)
    return None


def _differs(change: Change, old_files: list[str], new_files: list[str]) -> bool:
    return old_files != new_files or any(change.base.entry(path) != change.head.entry(path) for path in old_files)


class _Project:
    def __init__(self, change: Change, config: Config, head_config: Config | None) -> None:
        self._change = change
        self._config = config
        self._head_config = head_config
        moved = config._replace(path=head_config.path) if head_config else config
        self._new = Modules(Sources(change.head), moved)
        self._old = Modules(Sources(change.base, sharing=self._new.sources), config)

    def is_gone(self, module: str) -> bool:
        return module in self._old.files and module not in self._new.files

    def former_name(self, module: str) -> str:
        return self._delta.was(module)

    def check(self) -> Iterator[Finding | Unaudited]:
        start = f"{self._config.folder}/".lstrip("/")
        if not any(file.path.endswith(".py") and file.old_path.startswith(start) for file in self._change.files):
            return
        for root, locations in self._new.locations.items():
            if not locations:
                yield Unaudited(self._config.path, f"the root package {root} is not in the repository")
        if may_add_edges(self._change, self._old, self._new):
            for options in self._config.contracts:
                yield from self._check_contract(options)
        yield from self._new.sources.gaps

    @cached_property
    def _delta(self) -> Delta:
        return module_delta(self._change, self._old, self._new)

    def _check_contract(self, options: Options) -> Iterator[Finding | Unaudited]:
        subject = f'{self._config.path}: contract "{options.name}"'
        try:
            contract = read_contract(self._config, options)
        except NotUnderstood as error:
            if self._delta.added:
                yield Unaudited(subject, f"not checked: {error}")
            return
        if isinstance(contract, Layers):
            yield from self._undeclared(contract)
        if not self._delta.added:
            return
        if problem := next(filter(None, map(self._problem, contract.required(self._expand))), None):
            yield Unaudited(subject, f"not checked in full: {problem}")
        was = self._delta.was  # an ignored import stays ignored when either end is renamed
        delta = self._delta.only(lambda a, b, _: not contract.ignores(a, b) and not contract.ignores(was(a), was(b)))
        breaches = new_breaches(delta, contract.bans(self._expand))
        yield from findings(self._change, delta, breaches, fix=options.text("broken_contract_guidance").strip())

    def _problem(self, module: str) -> str | None:
        """Why import-linter would refuse a contract that names this module."""
        if self._new.is_inside(module):
            return None if module in self._new.files else f"the module {module} does not exist"
        if not self._config.with_outside:
            return f"{module} is not in a root package, and `include_external_packages` is off"
        is_top_level = self._new.outside_name(module.split(".")) == module
        return None if is_top_level else f"{module} is inside an outside package; name the package"

    def _expand(self, expressions: Iterable[str]) -> list[str]:
        modules = []
        for expression in expressions:
            if "*" not in expression:
                modules.append(expression)
                continue
            outside = self._outside if expression.startswith("*") else ()
            modules += (module for module in (*self._new.files, *outside) if matches(expression, module))
        return list(dict.fromkeys(modules))

    @cached_property
    def _outside(self) -> list[str]:
        imported = {to for module in self._new.files for to in self._new.graph.links(module)}
        return sorted(imported - self._new.files.keys())

    def _undeclared(self, contract: Layers) -> Iterator[Finding]:
        containers = set(self._expand(contract.containers)) if contract.is_exhaustive else set()
        successor = self._successor(contract)

        def is_stray(module: str, layers: Layers) -> bool:
            container, _, name = module.rpartition(".")
            return container in containers and not layers.declares(name)

        for module in self._new.files:
            former = self._delta.was(module)
            is_old = former in self._old.files and is_stray(former, contract)
            if is_stray(module, contract) and is_stray(module, successor) and not is_old:
                path = next(path for other, path in self._new.files.items() if path and is_within(other, module))
                message = f'{module} is not a layer of the exhaustive contract "{contract.options.name}"'
                if self._change.covers(path):
                    evidence = f"layers: {', '.join(contract.above)}"
                    yield rules.UNDECLARED_LAYER.finding(path, 1, message, evidence, key=module)

    def _successor(self, contract: Layers) -> Layers:
        """The head's version of the contract. A new layer can only be declared along with its module."""
        for options in self._head_config.contracts if self._head_config else ():
            other = understood(self._config, options)
            if isinstance(other, Layers) and other.is_exhaustive and set(other.containers) & set(contract.containers):
                return other
        return contract
