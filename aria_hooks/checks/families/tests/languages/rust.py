"""cargo test, whose unit tests live in the file that they test."""

import re
from collections.abc import Sequence

from aria_hooks.checks.bare_code import block_at, indent_of
from aria_hooks.checks.families.tests.dialect import Dialect
from aria_hooks.repo.change import split_lines


class Rust(Dialect):
    function = r'(?:pub(?:\([^()]*\))? |async |const |unsafe |extern "\S* +){0,4}fn (\w+)'
    branch = r"\b(?:if|while|match)\b|^for\b"
    test = r"#\[(?:\w+::)?(?:test|rstest)\b"
    test_words = ("test",)
    assertion = r"\b(?:debug_|prop_)?assert\w{0,60}!? ?\("
    # A test that declares types or traits checks that they compile.
    may_fail = r"panic|unwrap|unreachable!|\?[;.)]|\b(?:struct|enum|impl|trait|fn \w+<)|\blet \w+:|::<|(?<!println)!"
    skip = r"#\[ignore\b"
    marker_words = ("#[ignore",)

    def inline_tests(self, text: str) -> frozenset[int]:
        lines = split_lines(text)
        numbers: set[int] = set()
        for index, line in enumerate(lines):
            if "test" not in line or index + 1 in numbers:
                continue
            if re.match(rf"#\[cfg\((?:all\()?test\b|{self.test}", line.lstrip()):
                numbers.update(range(index + 1, self._end_of_item(lines, index) + 1))
        return frozenset(numbers)

    def _end_of_item(self, lines: Sequence[str], attribute: int) -> int:
        below = range(attribute, min(len(lines), attribute + 20))
        item = next((n for n in below if not lines[n].rstrip().endswith("]")), attribute)
        if "mod " not in lines[item] or not lines[item].rstrip().endswith("{"):
            return block_at(lines, item).stop
        closer = lines[item][: indent_of(lines[item])] + "}"  # a module may outgrow `block_at`
        return next((n + 1 for n in range(item, len(lines)) if lines[n].rstrip() == closer), len(lines))


DIALECT = Rust()
