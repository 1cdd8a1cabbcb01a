"""Compares import-linter's configuration before and after a change, by what the contracts promise."""

from collections.abc import Iterator
from typing import Protocol

from aria_hooks.checks.families.architecture import rules
from aria_hooks.checks.families.architecture.linter.config import Config, Options
from aria_hooks.checks.families.architecture.linter.contracts import Contract, Promise, matches, understood
from aria_hooks.repo.change import Change
from aria_hooks.report import Finding

_COSMETIC = ("id", "name", "broken_contract_guidance", "unmatched_ignored_imports_alerting")


class Fate(Protocol):
    """What the change does to modules. A contract that only follows the code is no weaker."""

    def is_gone(self, module: str) -> bool: ...

    def former_name(self, module: str) -> str: ...


def weakenings(change: Change, old: Config, new: Config | None, fate: Fate) -> Iterator[Finding]:
    path = new.path if new else old.path
    lines = (change.head.text(path) or "").split("\n")
    for subject, losses in _losses(old, new, fate):
        if losses and change.covers(path):
            line = next((number for number, text in enumerate(lines, 1) if subject and subject in text), None)
            what = f'the import-linter contract "{subject}"' if subject else "every import-linter contract"
            yield rules.CONTRACT_WEAKENED.finding(
                path, line, f"The change weakens {what}", "; ".join(losses), key="\n".join([subject, *losses])
            )


def _losses(old: Config, new: Config | None, fate: Fate) -> Iterator[tuple[str, list[str]]]:
    if new is None:
        yield "", [f'"{options.name}" is removed or cannot be read' for options in old.contracts]
        return
    yield "", list(_session_losses(old, new, fate))
    successors = [contract for options in new.contracts if (contract := understood(new, options))]
    for options in old.contracts:
        if any(_meaning(options) == _meaning(other) for other in new.contracts):
            continue
        if contract := understood(old, options):
            yield options.name, _contract_losses(contract, successors, fate)
        else:
            yield options.name, _opaque_losses(options, new)


def _session_losses(old: Config, new: Config, fate: Fate) -> Iterator[str]:
    for root in old.roots:
        if not fate.is_gone(root) and not any(_covers(other, root) for other in new.roots):
            yield f"{root} is no longer a root package"
    if old.with_type_checking and not new.with_type_checking:
        yield "imports under TYPE_CHECKING no longer count"


def _contract_losses(old: Contract, successors: list[Contract], fate: Fate) -> list[str]:
    """Contracts may be renamed, split or joined, so each promise is looked for in all of them."""
    offers = [(promise, contract) for contract in successors for promise in contract.promises()]
    exact: dict[Promise, list[Contract]] = {}
    for promise, contract in offers:
        exact.setdefault(promise, []).append(contract)
    losses, heirs = [], set()
    for promise in old.promises():
        keepers = exact.get(promise) or [contract for offer, contract in offers if _implies(offer, promise)]
        if keepers:
            heirs.add(min(keepers, key=lambda contract: len(_new_exceptions(old, contract, fate))))
        elif not fate.is_gone(promise.source) and not fate.is_gone(promise.target):
            losses.append(f"{promise.source} -> {promise.target} is no longer ruled out in full")
    return losses + sorted({f"it now allows {what}" for heir in heirs for what in _new_exceptions(old, heir, fate)})


def _new_exceptions(old: Contract, new: Contract, fate: Fate) -> set[str]:
    def was_ignored(importer: str, imported: str) -> bool:
        return any(_names(left, importer) and _names(right, imported) for left, right in old.ignored)

    added = (edge for edge in set(new.ignored) - set(old.ignored) if not was_ignored(*map(fate.former_name, edge)))
    return {" -> ".join(edge) for edge in added} | new.concessions(old)


def _implies(offer: Promise, promise: Promise) -> bool:
    if offer.indirect < promise.indirect or offer.as_packages < promise.as_packages:
        return False
    covers = _covers if offer.as_packages else _names
    return covers(offer.source, promise.source) and covers(offer.target, promise.target)


def _names(expression: str, other: str) -> bool:
    return matches(expression, other) and ("**" in expression or "**" not in other)


def _covers(expression: str, other: str) -> bool:
    parts = other.split(".")
    return any(matches(expression, ".".join(parts[: length + 1])) for length in range(len(parts)))


def _opaque_losses(old: Options, new: Config) -> list[str]:
    """Of a contract that is not understood: only its removal, and imports that it starts to ignore, are certain."""
    same_type = [other for other in new.contracts if other.text("type") == old.text("type")]
    if not same_type:
        return ["it is removed"]
    successor = next((other for other in same_type if other.name == old.name), same_type[0])
    added = set(successor.lines("ignored_imports")) - set(old.lines("ignored_imports"))
    return [f"it now allows {what}" for what in sorted(added)]


def _meaning(options: Options) -> dict[str, list[str]]:
    return {key: options.lines(key) for key in options.values if key not in _COSMETIC}
