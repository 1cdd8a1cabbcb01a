"""One place where a version is written."""

from typing import Literal, NamedTuple

from aria_hooks.checks.versions.meaning import agree

# own: the version of the package in `home`
# reference: repeats the version of the package called `package`, as a marketplace entry does
# follower: follows the package's releases, and may also move alone, as a Helm chart's own version does
# loose: may be anything's version; only history ties it to a package
type Role = Literal["own", "reference", "follower", "loose"]


class Declaration(NamedTuple):
    version: str
    line: int
    package: str = ""
    field: str = ""  # tells apart the declarations of one file
    role: Role = "own"
    incidental: bool = False  # often left at what a scaffold wrote, as in a private package.json
    released_only: bool = False  # names the last release, so it stays put during prereleases
    home: str | None = None  # the package's folder; readers give it only for a reference, relative to the project
    path: str = ""


class Move(NamedTuple):
    old: Declaration | None
    new: Declaration | None

    @property
    def is_new(self) -> bool:
        return self.old is None

    @property
    def is_bump(self) -> bool:
        return self.old is not None and self.new is not None and not agree(self.old.version, self.new.version)


def plain_name(package: str) -> str:
    """`@acme/my-tool`, `my_tool` and `MyTool` are one name."""
    return "".join(filter(str.isalnum, package.rpartition("/")[2].lower()))


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
