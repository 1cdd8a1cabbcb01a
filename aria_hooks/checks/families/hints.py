"""Minor hints on layout, naming and speed, for added lines only."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from aria_hooks.checks.bare_code import bare_lines, enclosing, is_written_here
from aria_hooks.checks.novelty import added_text, has_any, removed_text
from aria_hooks.checks.paths import is_test, language_of
from aria_hooks.checks.rule import Context, Example, Rule
from aria_hooks.repo.change import FileChange
from aria_hooks.repo.patch import Line
from aria_hooks.report import Category, Finding, Severity

MAX_PER_FILE = 3
MAX_IN_ALL = 15
LONG_LINE = 160
_MAX_SUSPECTS = 200  # lines of one file that one pattern is tried on
_MAX_LINE = 300  # characters that a pattern sees


def _hint(name: str, category: Category, summary: str, fix: str, bad: str, good: str) -> Rule:
    before = {"shop.py": "def total(cart):\n    return sum(cart)\n"}
    bad_example, good_example = (Example({"shop.py": before["shop.py"] + text}, before) for text in (bad, good))
    return Rule(f"hints.{name}", Severity.MINOR, category, summary, fix, bad_example, good_example)


TRAILING_SPACE = _hint(
    "trailing-space", Category.STYLE, "A line ends in whitespace", "Remove it.", "TAX = 2 \n", "TAX = 2\n"
)
MIXED_INDENT = _hint(
    "mixed-indent",
    Category.STYLE,
    "A line is indented unlike the rest of the file",
    "Use tabs or spaces as the file does.",
    "def tax():\n\treturn 2\n",
    "def tax():\n    return 2\n",
)
LONG = _hint(
    "long-line",
    Category.STYLE,
    f"A line of code is over {LONG_LINE} characters, in a file that had none",
    "Break it up.",
    "TAX = " + " + ".join(["rate"] * 25) + "\n",
    "TAX = rate * 25\n",
)
NAMING = _hint(
    "naming",
    Category.STYLE,
    "A new name breaks the language's convention, which the file kept",
    "Rename it.",
    "def addTax(): ...\n",
    "def add_tax(): ...\n",
)
WASTED_WORK = _hint(
    "wasted-work",
    Category.PERFORMANCE,
    "A whole collection is built to get one answer",
    "Ask for the answer directly.",
    "lowest = sorted(prices)[0]\n",
    "lowest = min(prices)\n",
)
WORK_IN_LOOP = _hint(
    "work-in-loop",
    Category.PERFORMANCE,
    "Costly work is repeated on every pass of a loop",
    "Do it once, before the loop.",
    "for pk in ids:\n    item = Item.objects.get(pk=pk)\n",
    "items = Item.objects.in_bulk(ids)\n",
)
RULES = (TRAILING_SPACE, MIXED_INDENT, LONG, NAMING, WASTED_WORK, WORK_IN_LOOP)

_JS = "javascript typescript tsx"
_ARGUMENTS = r"\((?:[^()]|\([^()]*\))*\)"
_ONE_QUERY = "Fetch all the rows in one query before the loop."
# Rule, languages, a word that the line must hold, pattern, fix.
PATTERNS = (
    (WORK_IN_LOOP, "python", ".objects.get(", r"\.objects\.get\(", _ONE_QUERY),
    (WORK_IN_LOOP, "python", ".query.", r"\.query\.(?:get\(|filter.*\.(?:first|one)\(\))", _ONE_QUERY),
    (WORK_IN_LOOP, "ruby", ".find", r"\b[A-Z]\w+\.find(?:_by\w*)?\(", _ONE_QUERY),
    (WORK_IN_LOOP, _JS, ".find", r"\bawait [\w.]+\.find(?:Unique|First|One|ById|ByPk)\(", _ONE_QUERY),
    (WORK_IN_LOOP, "go", "regexp.", r'\bregexp\.(?:Must)?Compile\(" *\)', "Compile the pattern once."),
    (WORK_IN_LOOP, "java kotlin", "Pattern.compile", r'\bPattern\.compile\(" *\)', "Compile the pattern once."),
    (WORK_IN_LOOP, "rust", "Regex::new", r'\bRegex::new\(" *\)', "Compile the pattern once."),
    (WASTED_WORK, "python", "sorted(", rf"\bsorted{_ARGUMENTS}\[(?:0|-1)\]", "Use `min` or `max`."),
    (WASTED_WORK, "python", "any([", r"\bany\(\[.* for ", "Drop the brackets, so that it stops at the first match."),
    (WASTED_WORK, "python", "all([", r"\ball\(\[.* for ", "Drop the brackets, so that it stops at the first miss."),
    (WASTED_WORK, "python", ".objects.", rf"\blen\(\w+\.objects\.(?:all|filter){_ARGUMENTS}\)", "Use `.count()`."),
    (WASTED_WORK, _JS, ".filter(", rf"\.filter{_ARGUMENTS}\[0\]", "Use `find`."),
    (WASTED_WORK, _JS, ".filter(", rf"\.filter{_ARGUMENTS}\.length (?:>|[!=]==?) 0", "Use `some`."),
    (WASTED_WORK, "ruby", ".select", r"\.select ?\{[^{}]*\}\.(?:first\b(?!\()|any\?$)", "Use `find` or `any?`."),
    (WASTED_WORK, "rust", ".collect::", r"\.collect::<Vec<_>>\(\)\.(?:len|is_empty)\(", "Use `count` or `next`."),
    (WASTED_WORK, "java", ".count()", rf"\.filter{_ARGUMENTS}\.count\(\) (?:>|==) 0", "Use `anyMatch` or `noneMatch`."),
    (
        NAMING,
        "python",
        "def ",
        r"^\s*(?:async )?def (?!setUp|tearDown|assert)[a-z]+[A-Z]\w*\((?!self)",
        "Use snake_case.",
    ),
    (NAMING, "python", "class ", r"^class [a-z]\w*(?::|\(\w*(?:Model|Exception|Error)\))", "Use CapWords."),
    (NAMING, "ruby", "def ", r"^\s*def (?:self\.)?[a-z]+[A-Z]", "Use snake_case."),
    (NAMING, f"{_JS} go", "func", r"^(?:export |async ){0,2}func(?:tion)? [a-z]+_[a-z]", "Use camelCase."),
    (NAMING, f"{_JS} java kotlin", "class ", r"^(?:export |public )?class [a-z]", "Begin it with a capital."),
)


def check(context: Context) -> Iterator[Finding]:
    files = (file for file in context.change.files if file.new and is_written_here(file))
    return islice((hint for file in files for hint in islice(_hints(file), MAX_PER_FILE)), MAX_IN_ALL)


def _hints(file: FileChange) -> Iterator[Finding]:
    """The most useful first, and each kind once."""
    language, added = language_of(file.path) or "", added_text(file)
    for rule, languages, word, pattern, fix in () if is_test(file.path) else PATTERNS:
        if language in languages.split() and word in added:
            yield from _by_pattern(file, rule, word, pattern, fix)
    old = file.old_text or ""
    had_tabs = "\t" in old and "\n\t" in old  # one character is found many times faster than two
    if "\n\t" in added and not had_tabs and "\n  " in old:
        yield from _first(file, MIXED_INDENT, lambda line: line.startswith("\t"))
    elif "\n  " in added and had_tabs and "\n  " not in old:
        yield from _first(file, MIXED_INDENT, lambda line: line.startswith("  "))
    if has_any(added + "\n", (" \n", "\t\n")) and " \n" not in old:
        yield from _first(file, TRAILING_SPACE, lambda line: line.endswith((" ", "\t")))
    if old and _longest(added.split("\n")) > LONG_LINE >= _longest(file.old_lines):
        yield from _first(
            file, LONG, lambda line: len(line) > LONG_LINE, lambda code: len(" ".join(code.split())) > 120
        )


def _longest(lines: list[str]) -> int:
    return max(map(len, lines), default=0)


def _by_pattern(file: FileChange, rule: Rule, word: str, pattern: str, fix: str) -> Iterator[Finding]:
    search = re.compile(pattern).search
    # Patterns expect blanked strings, so a loop's patterns cannot be tried on the raw line.
    suspects = [
        line
        for line in islice((line for line in file.added if word in line.text), _MAX_SUSPECTS)
        if (_is_in_loop(file.new_lines, line) if rule is WORK_IN_LOOP else search(line.text[:_MAX_LINE]))
    ]
    if not suspects or (rule is NAMING and any(search(line[:_MAX_LINE]) for line in file.old_lines)):
        return
    for line, code in _with_code(file, suspects):
        if search(code[:_MAX_LINE]) and (rule is not WORK_IN_LOOP or _is_in_loop(_bare(file), line)):
            yield rule.finding(file.path, line.number, evidence=line.text, fix=fix)
            return


def _first(
    file: FileChange, rule: Rule, test: Callable[[str], bool], code_test: Callable[[str], bool] = lambda code: True
) -> Iterator[Finding]:
    for line, code in _with_code(file, [line for line in file.added if test(line.text)]):
        if code.strip() and code_test(code):
            yield rule.finding(file.path, line.number, evidence=line.text)
            return


def _with_code(file: FileChange, lines: list[Line]) -> Iterator[tuple[Line, str]]:
    """Those that did not merely move, each with its strings and comments blanked."""
    moved = {line.lstrip() for line in removed_text(file).split("\n")}
    for line in lines:
        if line.text.lstrip() not in moved:
            yield line, _bare(file)[line.number - 1]


def _bare(file: FileChange) -> list[str]:
    return bare_lines(file.new_text, language_of(file.path) or "")


def _is_in_loop(lines: list[str], line: Line) -> bool:
    loop = r"\s*for\b|.*\.(?:each|map|forEach)\b"
    return any(re.match(loop, lines[outer][:_MAX_LINE]) for outer in enclosing(lines, line.number - 1))
