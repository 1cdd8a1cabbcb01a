"""The report as SARIF 2.1.0, for code scanning services."""

import json
import re
from urllib.parse import quote

from aria_hooks import __version__
from aria_hooks.render.printable import printable
from aria_hooks.report import Finding, Report, Severity

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.CRITICAL: "error", Severity.MAJOR: "warning", Severity.MINOR: "note"}


def render(report: Report) -> str:
    results = [
        _result(finding) | {"properties": {"severity": finding.severity, "foundBy": issue.found_by}}
        for issue in report.issues
        for finding in issue.occurrences
    ]
    for waived in report.waived:
        kind = "external" if waived.source.endswith(".toml") else "inSource"
        results.append(_result(waived.finding) | {"suppressions": [{"kind": kind, "justification": waived.reason}]})
    rules = {f.rule: _rule(f) for f in (*report.findings, *(waived.finding for waived in report.waived))}
    gaps = [
        {"level": "warning", "message": _message(f"Not audited: {g.subject}: {g.reason}")} for g in report.unaudited
    ]
    run = {
        "tool": {"driver": {"name": "aria-audit", "version": __version__, "rules": list(rules.values())}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": gaps}],
        "results": results,
        "properties": {"triggerPoint": report.point, "verdict": report.verdict, "complete": report.complete},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(finding: Finding) -> dict[str, object]:
    tags = [finding.category.value, *([f"external/cwe/cwe-{finding.cwe}"] if finding.cwe else [])]
    return {"id": finding.rule, "shortDescription": {"text": finding.rule}, "properties": {"tags": tags}}


def _result(finding: Finding) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(finding.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": finding.line or 1},
    }
    parts = (finding.message, finding.evidence, finding.fix and f"Fix: {finding.fix}")
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": _message("\n".join(filter(None, parts))),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"ariaAudit/v1": finding.id},
    }


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, `[text](target)` is a link and `{0}` a placeholder."""
    literal = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text, keep="\t\n"))
    return {"text": literal.replace("{", "{{").replace("}", "}}")}
