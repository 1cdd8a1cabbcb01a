"""Reads the dependencies that each kind of manifest lists."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from aria_hooks.documents import parse_json, parse_toml, parse_yaml, value_at


class Dependency(NamedTuple):
    name: str
    wanted: str  # what the manifest asks for, less anything that its lock file does not record
    branch: str | None = None  # the moving git ref that it follows; "" is the default branch


type Dependencies = Iterator[Dependency]


def _branch(ref: str) -> str | None:
    """Where a manifest does not say which kind a ref is, a hash or a version number is taken to be fixed."""
    is_fixed = re.search(
        r"^[0-9a-f]{7,64}$|^v?\d{1,9}(?:\.\d{1,9})*$|\d\.\d{1,9}\.\d|^(?:refs/tags/|semver:)|[${]", ref
    )
    return None if is_fixed or re.search(r"^v?\d{1,9}\.\d{1,9}[-.]?(?:a|b|rc)", ref) else ref


def _branch_of_options(options: Any) -> str | None:
    def option(key: str) -> str:
        return str(value_at(options, key) or "")

    if not (option("git") or option("github")) or option("tag") or option("commit"):
        return None
    ref = option("rev") or option("ref")
    return _branch(ref) if ref else option("branch")


def _entries(document: Any, *keys: str) -> list[tuple[str, Any]]:
    table = value_at(document, *keys)
    return list(table.items()) if isinstance(table, dict) else []


def _npm(text: str) -> Dependencies:
    document = parse_json(text)
    for section in ("dependencies", "devDependencies", "optionalDependencies"):
        for name, wanted in _entries(document, section):
            source, _, ref = str(wanted).partition("#")
            hosted = r"(?:git(?:\+\w+)?|github|gitlab|bitbucket|gist):|git@|https?://\S*\.git$|\w[\w.-]*/[\w.-]+$"
            yield Dependency(name, str(wanted), _branch(ref) if re.match(hosted, source) else None)


def _composer(text: str) -> Dependencies:
    document = parse_json(text)
    for name, wanted in (*_entries(document, "require"), *_entries(document, "require-dev")):
        constraint = str(wanted).partition(" as ")[0]
        is_branch = constraint.startswith("dev-") or constraint.endswith("x-dev")
        # This package is published only as a branch.
        moves = is_branch and "#" not in constraint and name != "roave/security-advisories"
        yield Dependency(name, str(wanted), constraint.removeprefix("dev-") if moves else None)


def python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _requirement(line: str) -> Dependencies:
    line = line.partition(" #")[0].strip()
    if url := re.search(r"""git\+\w{1,9}://[^/\s]{0,200}/([^@#\s"';]+)(?:@([^#\s"';]+))?""", line):
        named = re.search(r"egg=([\w.-]+)", line) or re.match(r"([\w.-]+)[^@:]{0,100}@ ?git\+", line)
        name = named[1] if named else url[1].rstrip("/").rpartition("/")[2].removesuffix(".git")
        yield Dependency(python_name(name), url[0], _branch(url[2] or ""))
    elif named := re.match(r"(\w[\w.-]*)(?!:)(.*)", line):
        yield Dependency(python_name(named[1]), named[2].replace(" ", "").replace("'", '"'))


def _requirements(text: str) -> Dependencies:
    for line in text.split("\n"):
        if not line.lstrip().startswith("#"):
            yield from _requirement(line)


def _setup_script(text: str) -> Dependencies:
    """Only those from git: these files have no lock file, and the rest of them is not a list."""
    for line in text.split("\n"):
        if "git+" in line and ("@" in line or "egg=" in line) and not line.lstrip().startswith("#"):
            yield from _requirement(line.lstrip(" \t\"'"))


def _python_table(name: str, wanted: Any) -> Dependency:
    options = wanted if isinstance(wanted, dict) else {"version": wanted}
    return Dependency(python_name(name), str(sorted(options.items())), _branch_of_options(options))


def _pyproject(text: str) -> Dependencies:
    document = parse_toml(text)
    lists = [value_at(document, "project", "dependencies"), value_at(document, "tool", "uv", "dev-dependencies")]
    for keys in (("project", "optional-dependencies"), ("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        lists += [group for _, group in _entries(document, *keys)]
    for line in (line for group in lists if isinstance(group, list) for line in group if isinstance(line, str)):
        yield from _requirement(line)
    poetry = value_at(document, "tool", "poetry")
    tables = [*_entries(poetry, "dependencies"), *_entries(poetry, "dev-dependencies")]
    tables += [entry for _, group in _entries(poetry, "group") for entry in _entries(group, "dependencies")]
    for name, wanted in (*tables, *_entries(document, "tool", "uv", "sources")):
        yield _python_table(name, wanted)


def _pipfile(text: str) -> Dependencies:
    document = parse_toml(text)
    for name, wanted in (*_entries(document, "packages"), *_entries(document, "dev-packages")):
        yield _python_table(name, wanted)


def _cargo(text: str) -> Dependencies:
    document = parse_toml(text)
    owners = [document, value_at(document, "workspace"), *(target for _, target in _entries(document, "target"))]
    sections = ("dependencies", "dev-dependencies", "build-dependencies")
    entries = [entry for owner in owners for section in sections for entry in _entries(owner, section)]
    for name, given in (*entries, *_entries(document, "patch", "crates-io")):
        options = given if isinstance(given, dict) else {"version": given}
        keys = () if "path" in options else ("git", "branch", "tag", "rev") if "git" in options else ("version",)
        wanted = " ".join(str(options[key]) for key in keys if key in options)
        yield Dependency(str(options.get("package", name)), wanted, _branch_of_options(options))


def _go(text: str) -> Dependencies:
    block, required, replaced = "", [], set()
    for line in text.split("\n"):
        words = line.partition("//")[0].split()
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
        elif len(words := [block, *words] if block else words) > 2:
            if words[0] == "require":
                required.append(Dependency(words[1], words[2]))
            elif words[0] == "replace":
                replaced.add(words[1])
    yield from (dependency for dependency in required if dependency.name not in replaced)


def _call(name: str, arguments: str) -> Dependency:
    """Of `gem "rack", "~> 3", git: "…"`, and of the like in a Podfile or mix.exs."""
    pairs = re.findall(r"""\b(git|github|branch|tag|ref|commit|path)(?::| ?=>) *["']([^"']*)""", arguments)
    positional = re.split(r"\b\w{1,40}: |:\w{1,40} ?=>", arguments)[0]
    constraints = [wanted.replace(" ", "") for wanted in re.findall(r"""["']([<>=~! ]*\d[\w. ]*)["']""", positional)]
    wanted = ",".join([*sorted(constraints), *(f"{key}:{value}" for key, value in sorted(pairs))])
    return Dependency(name, wanted, _branch_of_options(dict(pairs)))


def _ruby(text: str) -> Dependencies:
    joined = re.sub(r",[ \t]{0,20}\n", ", ", re.sub(r"(?m)(?:^| )#.*", "", text))
    for name, arguments in re.findall(r"""(?m)^[ \t]*(?:gem|pod)[ (]["']([\w./+-]+)["'](.*)""", joined):
        yield _call(name, re.split(r" (?:if|unless) ", arguments)[0])


def _mix(text: str) -> Dependencies:
    entry = r"""\{:(\w{1,80}),(\s{0,40}(?:"[<>=~ ]{0,4}\d|git(?:hub)?:)[^{}]{0,500})\}"""
    for name, arguments in re.findall(entry, re.sub(r"(?m)^[ \t]*#.*", "", text)):
        yield _call(name, arguments)


def _pubspec(text: str) -> Dependencies:
    for document in parse_yaml(text)[:1]:
        for name, wanted in (*_entries(document, "dependencies"), *_entries(document, "dev_dependencies")):
            git = value_at(wanted, "git")
            yield Dependency(name, str(wanted), _branch(str(value_at(git, "ref") or "")) if git else None)


READERS: dict[str, Callable[[str], Dependencies]] = {
    "package.json": _npm,
    "composer.json": _composer,
    "pyproject.toml": _pyproject,
    "Pipfile": _pipfile,
    "requirements": _requirements,
    "setup.py": _setup_script,
    "setup.cfg": _setup_script,
    "Cargo.toml": _cargo,
    "go.mod": _go,
    "Gemfile": _ruby,
    "Podfile": _ruby,
    "mix.exs": _mix,
    "pubspec.yaml": _pubspec,
}
