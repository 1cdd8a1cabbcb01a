"""The rules of the family."""

from aria_hooks.checks.rule import Example, Rule
from aria_hooks.report import Category, Point, Severity

_REQUIREMENT = "### Requirement: {}\nThe system SHALL end idle sessions.\n"
_SCENARIO = "\n#### Scenario: Idle\n- **WHEN** an hour passes\n- **THEN** the session ends\n"
_PROJECT = {
    "src/auth.py": "",
    "CHANGELOG.md": "## 1.2.0\n",
    "openspec/specs/auth/spec.md": "## Requirements\n" + _REQUIREMENT.format("Timeout") + _SCENARIO,
}


def _spec(text: str, name: str = "proposal.md") -> Example:
    return Example({f"openspec/changes/add-timeout/{name}": text}, _PROJECT, point=Point.POST_SPEC)


def _delta(operation: str, name: str, scenario: str = _SCENARIO) -> Example:
    return _spec(f"## {operation} Requirements\n" + _REQUIREMENT.format(name) + scenario, "specs/auth/spec.md")


PLACEHOLDER = Rule(
    "spec.placeholder",
    Severity.MAJOR,
    Category.DOCS,
    "A spec has an unresolved placeholder",
    "Decide the point and write it down, or list it under open questions.",
    bad=_spec("Sessions end after TBD minutes.\n"),
    good=_spec("Sessions end after 60 minutes.\n"),
)
EMPTY_SECTION = Rule(
    "spec.empty-section",
    Severity.MAJOR,
    Category.DOCS,
    "A section of a spec is empty",
    'Fill it in, write "None", or remove the heading.',
    bad=_spec("## Why\n\n## Impact\nSessions.\n"),
    good=_spec("## Why\nShared computers.\n\n## Impact\nSessions.\n"),
)
NO_ACCEPTANCE = Rule(
    "spec.no-acceptance",
    Severity.MAJOR,
    Category.DOCS,
    "A requirement has no scenario or acceptance criteria",
    "Say how to tell that it is met. In OpenSpec, add a `#### Scenario:` heading with WHEN and THEN steps.",
    bad=_delta("ADDED", "Idle sessions", scenario=""),
    good=_delta("ADDED", "Idle sessions"),
)
MISSING_FILE = Rule(
    "spec.missing-file",
    Severity.MAJOR,
    Category.DOCS,
    "A spec refers to a file that does not exist",
    "Correct the path, or say that the file is new.",
    bad=_spec("See `src/session.py`.\n"),
    good=_spec("See `src/auth.py`, and create `src/session.py`.\n"),
)
UNKNOWN_PATH = Rule(
    "spec.unknown-path",
    Severity.MINOR,
    Category.DOCS,
    "A spec names a file that does not exist, and does not say that it is new",
    MISSING_FILE.fix,
    bad=_spec("`src/session.py` holds the timer.\n"),
    good=_spec("A new `src/session.py` holds the timer.\n"),
)
MISSING_SPEC = Rule(
    "spec.missing-spec",
    Severity.MAJOR,
    Category.DOCS,
    "A spec refers to a spec, requirement or decision record that does not exist",
    "Use its exact name. In OpenSpec, a new requirement goes under `## ADDED Requirements`.",
    bad=_delta("MODIFIED", "Time-out"),
    good=_delta("MODIFIED", "Timeout"),
)
MISSING_VERSION = Rule(
    "spec.missing-version",
    Severity.MAJOR,
    Category.DOCS,
    "A spec refers to a past version that the project never had",
    "Name a version that a tag, the changelog or a manifest has.",
    bad=_spec("Sessions were introduced in v1.3.0.\n"),
    good=_spec("Sessions were introduced in v1.2.0.\n"),
)
RULES = (PLACEHOLDER, EMPTY_SECTION, NO_ACCEPTANCE, MISSING_FILE, UNKNOWN_PATH, MISSING_SPEC, MISSING_VERSION)
