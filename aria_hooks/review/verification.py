"""The second call, which tries to refute a model's Critical.

A weak model confirms whatever it is shown. So the real claim is mixed with decoys that are false by construction,
and a confirmation counts only from a model that refutes all of those and quotes the change for the real one.
"""

import json
from dataclasses import replace

from aria_hooks.report import Finding, Severity
from aria_hooks.review.anchoring import Anchor, locate
from aria_hooks.review.claims import text_field
from aria_hooks.review.failures import BadAnswer
from aria_hooks.review.prompts import DIFF_GUIDE, quoted
from aria_hooks.review.question import Form, Json, Question, Tool, estimate_tokens, object_schema

_MAX_STEPS = 8
_SYSTEM = f"""\
Other reviewers want to block a change. Try to refute each of their claims; many claims are false.
{DIFF_GUIDE}

Give each claim a verdict:
- refuted: the code it describes is not in this change, a guard elsewhere prevents the harm, the fault was there
  before, or the harm is not a vulnerability, lost data, a broken release or a broken architecture rule.
- confirmed: you traced it and could not refute it. Copy the added or removed line that proves it into `quote`.
- unsure: you cannot tell."""
# Each names something that the change cannot hold, because the name comes from a hash.
_DECOYS = (
    "The new call to `purge_records_{}()` deletes every stored record. Nothing can restore them.",
    "The added route `/internal/{}/exec` passes its query string to a shell. Anyone can run commands.",
    "The change sets `skip_signature_check_{}` to true. Forged requests are accepted.",
)
_VERDICT = object_schema(
    {
        "claim": {"type": "integer"},
        "reason": {"type": "string", "description": "One or two sentences"},
        "quote": {"type": "string"},
        "verdict": {"type": "string", "enum": ["refuted", "unsure", "confirmed"]},
    }
)


class Challenge:
    def __init__(self, finding: Finding, anchor: Anchor) -> None:
        self._finding = finding
        self._anchor = anchor
        # Never first or last, which are the places that a careless model treats differently.
        self._number = 2 + int(finding.id, 16) % 2

    def question(self, tokens: int) -> Question:
        claims = [decoy.format(self._finding.id[:6]) for decoy in _DECOYS]
        claims.insert(self._number - 1, self._finding.message)
        listed = "\n".join(f"{number}. {json.dumps(text, ensure_ascii=False)}" for number, text in enumerate(claims, 1))
        request = f"Claims about the lines near {self._anchor.rows[0].line}:\n{listed}"
        return Question(_SYSTEM, quoted(self._excerpt(tokens)), request, _FORM, _MAX_STEPS)

    def decide(self, verdicts: dict[int, Json]) -> Finding:
        """The finding as it stands after the model's answer."""
        said = {number: text_field(verdict, "verdict").lower() for number, verdict in verdicts.items()}
        decoys = (number for number in range(1, len(_DECOYS) + 2) if number != self._number)
        if said.get(self._number) != "confirmed":
            return unconfirmed(self._finding, "a second look did not confirm it")
        if any(said.get(number) != "refuted" for number in decoys):
            return unconfirmed(self._finding, "the model did not reject claims that are known to be false")
        if not locate(text_field(verdicts[self._number], "quote"), self._anchor.diff):
            return unconfirmed(self._finding, "a second look quoted no changed line")
        return self._finding

    def _excerpt(self, tokens: int) -> str:
        diff = self._anchor.diff
        middle = diff.rows.index(self._anchor.rows[0])
        reach = len(diff.rows)
        while True:
            text = diff.render(diff.rows[max(0, middle - reach) : middle + reach + 1])
            if not reach or estimate_tokens(text) <= tokens:
                return text
            reach //= 2


def unconfirmed(finding: Finding, why: str) -> Finding:
    return replace(finding, severity=Severity.MAJOR, message=f"{finding.message} (Not Critical: {why}.)")


def _read_verdicts(answer: Json) -> dict[int, Json]:
    verdicts = answer.get("verdicts")
    if not isinstance(verdicts, list) or not all(isinstance(verdict, dict) for verdict in verdicts):
        raise BadAnswer("the model's `verdicts` is not a list of objects")
    numbers = {str(number): number for number in range(1, len(_DECOYS) + 2)}
    return {numbers[str(v.get("claim"))]: v for v in verdicts if str(v.get("claim")) in numbers}


_SCHEMA = object_schema({"verdicts": {"type": "array", "items": _VERDICT}})
_FORM = Form(Tool("submit_verdicts", "Ends the check with one verdict per claim.", _SCHEMA), "verdicts", _read_verdicts)
