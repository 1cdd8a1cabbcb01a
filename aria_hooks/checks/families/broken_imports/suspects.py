"""Narrows a merge to the files worth parsing, from changed lines alone. Most merges end here."""

import re
from collections.abc import Iterator, Sequence

from aria_hooks.checks.imports import language_name
from aria_hooks.checks.novelty import added_text, has_any
from aria_hooks.repo.change import FileChange

ANY = ""  # every text holds it
MAX_WORDS = 200  # beyond this, looking for each costs more than reading the imports
_PYTHON_DEFINITIONS = ("def ", "class ", "async def ")


def importers_at_risk(files: Sequence[FileChange], removals: Sequence[FileChange]) -> list[FileChange]:
    """Those of one side's files that may have started to import something that the other side's edits take away."""
    # Against a long stretch of history it is cheaper to follow a few imports than to read every edit.
    words = _lost_words(removals) if len(removals) < 10 * len(files) + 20 else {ANY}
    mentioning = (file for file in files if file.new and any(word in (file.new_text or "") for word in words))
    members = [f".{word}" for word in words if word]
    return [file for file in mentioning if _may_gain_imports(file) or has_any(added_text(file), members)]


def _lost_words(files: Sequence[FileChange]) -> set[str]:
    """An import that these edits break holds one of these words."""
    words: set[str] = set()
    for file in files:
        if file.old:
            words.update(_lost_in_python(file) if language_name(file.old_path) == "python" else _lost_in_js(file))
        if ANY in words or len(words) > MAX_WORDS:
            return {ANY}
    return words


def _may_gain_imports(file: FileChange) -> bool:
    words = ("import",) if language_name(file.path) == "python" else ("import", "require", "from")
    added = "\n".join(text for _, text in file.added)
    return any(word in added for word in words) or any(_is_list(text) for _, text in file.added)


def _lost_in_python(file: FileChange) -> Iterator[str]:
    if not file.new or file.path != file.old_path:
        # A moved file's own relative imports start elsewhere, and `from . import x` does not name its package.
        yield file.old_path.rpartition("/")[2].removesuffix(".py").replace("__init__", ANY)
        yield from ["from ."] if file.new else []
    if not file.new:
        return
    if "__all__" in (file.new_text or "") and "__all__" not in (file.old_text or ""):
        yield ANY
    kept = {name for _, text in file.added if text[:1].isalpha() for name in _python_names(text)}
    for line in _removed_from_module_scope(file):
        is_quoted = line.strip().startswith(("__all__", '"', "'"))  # leaving `__all__` loses a name that stays bound
        yield from [ANY] if "import *" in line else set(_python_names(line)) - (set() if is_quoted else kept)


def _removed_from_module_scope(file: FileChange) -> Iterator[str]:
    in_definition, start = False, 0
    for number, text in file.removed:
        above = (file.old_lines[index] for index in range(number - 1, start - 1, -1))
        if opening := next(filter(_is_top_level, above), None):
            in_definition = opening.startswith(_PYTHON_DEFINITIONS)
        start = number
        if _is_top_level(text) or not in_definition:
            yield text


def _is_top_level(line: str) -> bool:
    return line[:1].isalpha() or line[:1] == "_"


def _python_names(line: str) -> list[str]:
    """Those that the line may bind, or list in `__all__`."""
    code = line.partition("#")[0].strip()
    if code.startswith(_PYTHON_DEFINITIONS):
        return _words(code.removeprefix("async "))[1:2]
    if "import " in code or _is_list(code):
        return [word for item in code.rpartition("import ")[2].split(",") for word in _words(item)[-1:]]
    if code.startswith(("__all__", "for ", "with ")):
        return _words(code)
    targets = code.rpartition(" = " if " = " in code else "=")[0]
    return _words(targets.partition(":")[0])


def _lost_in_js(file: FileChange) -> Iterator[str]:
    if not file.new or file.path != file.old_path:
        yield ANY  # an alias or an index file can hide a module's name
        return
    text = file.old_text or ""
    has_list = any(f"export {start}" in text for start in ("{", "type {", "const {", "const ["))
    if "exports" in text:
        yield from _lost_in_commonjs(file)
    kept = {_js_declared(line) for _, line in file.added}
    for _, line in file.removed:
        if declared := _js_declared(line):
            # `export const a = 1, b = 2` declares more than one.
            names = {declared, *re.findall(r", (\w+) = ", line)} - kept
        elif line.lstrip().startswith("export") or (has_list and _is_list(line)):
            names = {ANY} if "*" in line else set(_words(line))
        else:
            continue
        yield from (ANY if name == "default" else name for name in names)


def _lost_in_commonjs(file: FileChange) -> Iterator[str]:
    """What is assigned to `exports`, and the keys of an object literal that spans lines."""
    for _, line in file.removed:
        if "exports" in line or _is_list(line):
            yield from set(_words(line)) - {"module", "exports", "function", "require"}
        elif key := re.match(r"""(?: {1,4}|\t)(?:async )?["']?([\w$]+)["']?[:(]""", line):
            yield key[1]


def _js_declared(line: str) -> str | None:
    if "export " not in line:
        return None
    keywords = r"(?:(?:async|declare|abstract|const|let|var|function|class|interface|type|enum|namespace) ){1,3}"
    declaration = re.match(rf"\s*export (?:(default)\b|{keywords}(\w+))", line)
    return declaration[1] or declaration[2] if declaration else None


def _is_list(line: str) -> bool:
    """Whether it could be the middle of a list of names that spans several lines."""
    items = line.partition("#")[0].partition("//")[0].replace(" as ", ",").replace("type ", "").split(",")
    names = [name for item in items if (name := item.strip(" \t\\()[]{};\"'$"))]
    return bool(names) and all(map(str.isidentifier, names))


def _words(code: str) -> list[str]:
    return re.findall(r"\w+", code)
