"""Files, decision records and versions that a spec names and the repository lacks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from aria_hooks.checks.families.spec import rules
from aria_hooks.checks.families.spec.document import Document, Fault
from aria_hooks.checks.markdown import resolve_link
from aria_hooks.checks.paths import name_of, suffix_of
from aria_hooks.repo.snapshot import Snapshot

_PATH = r"(?:\./)?((?:\.?\w[\w.-]*/)+[\w.-]+\.[A-Za-z]\w{0,5})(?:[:#][\w:.-]*)?"
_STAND_IN = r"(?i)path/to|xxx|\bfoo\b|yyyy|nnn|\.\.\.|example"
_PLANNED = (
    r"(?i)\b(?:new|add|creat|introduc|generat|writ(?:e|ing)|renam|mov(?:e|ing)|extract|output|produc|propos"
    r"|deliverable|scenario|will\b|shall\b|e\.g\.|remov|delet)|\[ \]|→|->"
    r"|新增|新建|创建|添加|生成|输出|产出|写入|交付|重命名|迁移|删除|例如|场景|将"
)
_RELIED_ON = (
    r"(?i)(?:\b(?:see(?: also)?|per|existing|current|refer to|depends on|modify|modifies|update|extend"
    r"|(?:defined|described|documented|specified|implemented|lives|found) in)"
    r"|参见|详见|参考|参照|见|现有的?|依赖|修改|更新|定义[在于])[\s:：*]{0,6}$"
)
_PAST_VERSION = (
    r"(?i)(?:\b(?:since|(?:introduced|added|released|shipped|fixed|deprecated|removed) in|current version(?: is|:))"
    r" (?:version |release )?|(?:自从?|当前版本[:：为是]?|已[在于]|发布于|引入于) ?(?:版本 ?)?)"
    r"(?:v(\d+(?:\.\d+){1,2})|(\d+\.\d+\.\d+))(?![\d.]?\d|\.x| of\b)"
)
_FUTURE = r"(?i)\b(?:will|shall|would|should|must|to be|plan|target)|将|计划|预计"
_VERSION_FILES = r"(?i)change|history|news|release|version|package\.json|pyproject\.toml|cargo\.toml|pom\.xml|setup\."


class Repository:
    """What one snapshot has. Each listing is made only when a reference calls for it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.has_submodules = snapshot.exists(".gitmodules")

    def may_have(self, path: str) -> bool:
        """True also inside a submodule or behind a symlink, where nothing can be seen."""
        folder = ""
        for name in path.split("/"):
            entry = self._snapshot.listdir(folder).get(name)
            if entry is None or not entry.is_dir:
                return entry is not None
            folder = f"{folder}/{name}".lstrip("/")
        return True

    def has_path_ending(self, path: str) -> bool:
        return any(f"/{known}".endswith(f"/{path}") for known in self._paths_by_name.get(name_of(path), ()))

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self._snapshot.paths:
            by_name[name_of(path)].append(path)
        return by_name

    @cached_property
    def decision_numbers(self) -> set[int]:
        named = r"(?i)(?:^|/)(?:(?:adrs?|decisions)/(?:[^/]+/)?|adr[-_]?)(\d{1,5})(?!\d|-\d\d-\d\d)[^/]*(?:/|$)"
        return {int(match[1]) for path in self._snapshot.paths if (match := re.search(named, path))}

    @cached_property
    def versions(self) -> set[str]:
        """Those in tags, changelogs and manifests at the root."""
        texts = [self._snapshot.text(name) or "" for name in self._snapshot.listdir() if re.match(_VERSION_FILES, name)]
        texts.append(self._snapshot.git.text("for-each-ref", "--format=%(refname)", "refs/tags"))
        found = re.findall(r"(?<![\d.])(\d+\.\d+)(\.\d+)?", "\n".join(texts))
        return {version for minor, patch in found for version in (minor, minor + (patch or ".0"))}


def missing_files(document: Document, repository: Repository) -> Iterator[Fault]:
    linked = set()
    for line, target in document.markdown.links:
        path = resolve_link(document.path, target)
        linked.add(line)
        is_file = path and (suffix_of(path) or "/" in target) and not re.search(_STAND_IN, target)
        if path and is_file and not repository.may_have(path):
            yield Fault(rules.MISSING_FILE, line, f"Links to {path}, which does not exist")
    spans = dict.fromkeys((line, path) for line, text in document.markdown.code_spans if (path := _path_in(text)))
    plans = {line for line in {line for line, _ in spans} if _is_plan(document, line)}
    planned = {path for line, path in spans if line in plans and not _is_relied_on(document, line, path)}
    for line, path in spans:
        if path in planned or line in linked or repository.may_have(path) or repository.has_path_ending(path):
            continue
        starts_here = document.snapshot.exists(path.partition("/")[0])  # else it may be in another project
        if _is_relied_on(document, line, path) and (starts_here or not repository.has_submodules):
            yield Fault(rules.MISSING_FILE, line, f"Refers to {path}, which does not exist")
        elif starts_here:
            yield Fault(rules.UNKNOWN_PATH, line, f"Names {path}, which does not exist")


def _path_in(code: str) -> str | None:
    match = re.fullmatch(_PATH, code) if len(code) < 300 and not re.search(_STAND_IN, code) else None
    is_address = match and re.match(r"[\w.-]+\.(?:com|org|io|net|dev)/", match[1])
    return match[1] if match and not is_address else None


def _is_relied_on(document: Document, line: int, path: str) -> bool:
    before = document.markdown.lines[line - 1][:2000].partition(path)[0]
    return re.search(_RELIED_ON, before.rstrip("`./")[-40:]) is not None


def _is_plan(document: Document, line: int) -> bool:
    return bool(re.search(_PLANNED, document.markdown.prose[line - 1][:2000])) or document.is_under(line, _PLANNED)


def missing_decisions(document: Document, repository: Repository) -> Iterator[Fault]:
    defined = {int(n) for section in document.sections for n in re.findall(r"ADR[- ]?(\d{1,5})", section.title)}
    for line, prose in enumerate(document.markdown.prose, 1):
        for name, digits in dict.fromkeys(re.findall(r"(?<![A-Za-z])(ADR[- ]?(\d{1,5}))(?!\d)", prose)):
            # A project with no numbered records keeps them somewhere else.
            if int(digits) not in defined and (known := repository.decision_numbers) and int(digits) not in known:
                yield Fault(rules.MISSING_SPEC, line, f"Refers to {name}, which does not exist")


def missing_versions(document: Document, repository: Repository) -> Iterator[Fault]:
    if repository.has_submodules:  # the version may be one of theirs
        return
    for line, prose in enumerate(document.markdown.prose, 1):
        for match in re.finditer(_PAST_VERSION, prose):
            version = match[1] or match[2]
            is_future = re.search(_FUTURE, prose[max(0, match.start() - 40) : match.end()])
            if not is_future and repository.versions and version not in repository.versions:
                yield Fault(rules.MISSING_VERSION, line, f"No tag, changelog or manifest has version {version}")
