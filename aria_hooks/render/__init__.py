"""Report formats. Each is a module with `render(report) -> str`, and depends on nothing but the report."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aria_hooks.report import Report

FORMATS = ("text", "json", "sarif", "markdown")


def render_report(report: Report, format: str = "text") -> str:
    if format not in FORMATS:
        raise ValueError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
    return str(import_module(f"{__name__}.as_{format}").render(report))
