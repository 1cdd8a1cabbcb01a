"""What a path says about a file."""

import re
from functools import cache

# Values are ast-grep's names.
_LANGUAGES = {
    "python": "py pyi",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "java": "java",
    "kotlin": "kt kts",
    "rust": "rs",
    "ruby": "rb rake",
    "php": "php",
    "csharp": "cs",
    "c": "c h",
    "cpp": "cc cpp cxx hpp",
    "swift": "swift",
    "scala": "scala",
    "elixir": "ex exs",
    "bash": "sh bash",
}
_LANGUAGE_BY_SUFFIX = {suffix: language for language, suffixes in _LANGUAGES.items() for suffix in suffixes.split()}
JS_LANGUAGES = frozenset({"javascript", "typescript", "tsx"})

_LARGE_LIBRARY = 100_000  # characters
_TEST_FOLDERS = frozenset({"test", "tests", "spec", "__tests__", "e2e", "cypress", "test_suite", "androidtest"})
_FIXTURE_FOLDERS = frozenset(
    {"fixture", "fixtures", "__fixtures__", "testdata", "test-data", "test_data", "__snapshots__", "__mocks__", "mocks"}
)
_EXAMPLE_FOLDERS = frozenset({"example", "examples", "sample", "samples", "demo", "demos"})
_VENDOR_FOLDERS = frozenset(
    {
        "vendor",
        "vendored",
        "_vendor",
        "third_party",
        "third-party",
        "node_modules",
        "site-packages",
        "bower_components",
        ".yarn",
    }
)
_LOCK_FILES = frozenset({"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "packages.lock.json"})
_GENERATED = (".min.js", ".min.css", ".bundle.js", ".map", ".pb.go", ".pb.gw.go", "_pb2.py", "_pb2_grpc.py", ".snap")
_DOC_SUFFIXES = frozenset({"md", "mdx", "markdown", "rst", "adoc"})


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


@cache
def suffix_of(path: str) -> str:
    """In lower case, without the dot."""
    _, dot, suffix = name_of(path).rpartition(".")
    return suffix.lower() if dot else ""


def language_of(path: str) -> str | None:
    return _LANGUAGE_BY_SUFFIX.get(suffix_of(path))


@cache
def folders_of(path: str) -> frozenset[str]:
    return frozenset(path.lower().split("/")[:-1])


def language_family(path: str) -> str | None:
    """JavaScript and TypeScript count as one."""
    language = language_of(path)
    return "javascript" if language in JS_LANGUAGES else language


@cache
def is_test(path: str) -> bool:
    named_as_test = r"^(?:test_.*|tests?\.\w+|conftest\.py)$|[._-](?:tests?|spec|cy)\.\w+$|[a-z0-9]Tests?\.\w+$"
    return bool(folders_of(path) & _TEST_FOLDERS or re.search(named_as_test, name_of(path)))


def is_fixture(path: str) -> bool:
    return bool(folders_of(path) & _FIXTURE_FOLDERS)


@cache
def is_example(path: str) -> bool:
    # In Java and Kotlin, `com/example` is a package name.
    return bool(folders_of(re.split(r"(?:^|/)src/main/", path)[0]) & _EXAMPLE_FOLDERS)


def is_vendored(path: str) -> bool:
    return bool(folders_of(path) & _VENDOR_FOLDERS)


def is_lock_file(path: str) -> bool:
    return suffix_of(path) in ("lock", "lockfile") or name_of(path) in _LOCK_FILES


def is_generated(path: str) -> bool:
    return path.lower().endswith(_GENERATED) or "dist" in folders_of(path) or is_lock_file(path)


def is_bundle(path: str, text: str) -> bool:
    """A bundler's output among a site's assets, whose source is what gets audited, or a large copied library."""
    if not path.endswith("js") or folders_of(path).isdisjoint(("static", "assets", "public", "build")):
        return False
    if len(text) > _LARGE_LIBRARY and not folders_of(path).isdisjoint(("lib", "libs")):
        return True
    return len(text) > 200 * (text.count("\n") + 5) or "__webpack_require__" in text or ".bundle." in path


def is_doc(path: str) -> bool:
    return suffix_of(path) in _DOC_SUFFIXES or (suffix_of(path) == "txt" and bool(folders_of(path) & {"doc", "docs"}))


def is_product_code(path: str) -> bool:
    """Source that the project itself writes and ships."""
    is_aside = is_test(path) or is_fixture(path) or is_example(path) or is_vendored(path) or is_generated(path)
    return language_of(path) is not None and not is_aside
