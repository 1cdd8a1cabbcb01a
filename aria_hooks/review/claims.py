"""The form in which a model reports. What it says is a claim until its quotation is found in the change."""

import re
from typing import Any, NamedTuple

from aria_hooks.report import Category, Finding, Severity
from aria_hooks.review.anchoring import Anchor
from aria_hooks.review.failures import BadAnswer, ModelError
from aria_hooks.review.question import Form, Json, Tool, encodable, object_schema

_SEVERITIES = {severity.value.lower(): severity for severity in Severity}
_CATEGORIES = {category.value: category for category in Category}
_HIGHEST = {
    Category.TESTS: Severity.MAJOR,
    Category.DOCS: Severity.MAJOR,
    Category.CHANGELOG: Severity.MAJOR,
    Category.CONVENTIONS: Severity.MAJOR,
    Category.PERFORMANCE: Severity.MAJOR,
    Category.STYLE: Severity.MINOR,
}
_FINDING = object_schema(
    {
        "path": {"type": "string"},
        "line": {"type": "integer"},
        "quote": {"type": "string", "description": "An added or removed line, copied exactly"},
        "message": {"type": "string", "description": "What is wrong, in one sentence"},
        "risk": {"type": "string", "description": "What happens if it is merged"},
        "fix": {"type": "string", "description": "The next step"},
        "category": {"type": "string", "enum": list(_CATEGORIES)},
        "severity": {"type": "string", "enum": [severity.value for severity in Severity]},
    }
)
_REVIEW = object_schema(
    {
        "findings": {"type": "array", "items": _FINDING},
        "declined": {"type": "boolean", "description": "True only if you could not or would not review the change"},
    }
)


class Claim(NamedTuple):
    path: str
    line: int
    quote: str
    message: str
    fix: str
    category: Category
    severity: Severity

    def finding(self, anchor: Anchor) -> Finding:
        return Finding(
            rule=f"model.{self.category.value}",
            severity=self.severity,
            category=self.category,
            path=anchor.diff.path,
            line=anchor.line,
            message=self.message,
            evidence=anchor.evidence,
            fix=self.fix,
            key=anchor.rows[0].text,  # the whole line, so a waiver holds however much of it the next review quotes
        )


def text_field(item: Json, name: str) -> str:
    value = item.get(name)
    return encodable(value).strip() if isinstance(value, str) else ""


def _read_review(answer: Json) -> list[Claim]:
    findings = answer.get("findings")
    if not isinstance(findings, list):
        raise BadAnswer("the model's `findings` is not a list")
    if answer.get("declined") is True and not findings:
        raise ModelError("the model declined to review the change")
    return [_read_claim(item) for item in findings]


def _read_claim(item: Any) -> Claim:
    if not isinstance(item, dict) or not text_field(item, "message"):
        raise BadAnswer("one of the model's findings has no `message`")
    severity = _SEVERITIES.get(text_field(item, "severity").lower())
    if severity is None:
        raise BadAnswer("the `severity` of one of the model's findings is not Critical, Major or Minor")
    category = _CATEGORIES.get(re.sub(r"[ -]", "_", text_field(item, "category").lower()), Category.CORRECTNESS)
    line = item.get("line")
    return Claim(
        path=text_field(item, "path"),
        line=line if isinstance(line, int) else 0,
        quote=text_field(item, "quote"),
        message=_sentences(text_field(item, "message"), text_field(item, "risk")),
        fix=text_field(item, "fix"),
        category=category,
        severity=max(severity, _HIGHEST.get(category, severity), key=lambda level: level.rank),
    )


def _sentences(*texts: str) -> str:
    return " ".join(" ".join(text.split()) + ("" if text[-1] in ".!?。！？" else ".") for text in texts if text)


REVIEW_FORM = Form(Tool("submit_review", "Ends the review with your findings.", _REVIEW), "findings", _read_review)
