"""One agent's work with the model: a review of the change, or a task."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.permissions import Permissions
from aria_hooks.errors import AuditError, OutOfTime
from aria_hooks.report import AgentStatus, Finding, Outcome, Severity, Unaudited
from aria_hooks.review import prompts
from aria_hooks.review.anchoring import Anchor, anchor
from aria_hooks.review.backlog import Backlog, Piece, render
from aria_hooks.review.claims import REVIEW_FORM, Claim
from aria_hooks.review.failures import ModelError, TooLong, Unavailable
from aria_hooks.review.question import Allowance, Form, Question, encodable, estimate_tokens
from aria_hooks.review.tools import Delegation, Toolbox
from aria_hooks.review.verification import Challenge, unconfirmed
from aria_hooks.review.view import Refused

if TYPE_CHECKING:
    from aria_hooks.review.reviewer import Reviewer

# In tokens. Models read a very long diff carelessly, and a huge merge must not run up an open-ended bill.
LARGEST_PART = 40_000
LARGEST_REVIEW = 200_000
_SMALLEST_PART = 300
_INSTRUCTIONS = 1500  # the system text and the tools' definitions
_LARGEST_EXTRA = 6000  # the overview, or one tool result
_MOST_CHILDREN = 4
_NOTE_CHARACTERS = 500


class Assignment:
    def __init__(
        self, reviewer: Reviewer, agent: AgentDefinition, permissions: Permissions, allowance: Allowance
    ) -> None:
        self._reviewer = reviewer
        self._agent = agent
        self._permissions = permissions
        self._allowance = allowance
        self._view = reviewer.view(permissions)
        self._backlog = Backlog(self._view.diffs.values(), reviewer.known)
        self._findings: dict[str, Finding] = {}
        self._criticals: dict[str, Challenge] = {}  # until one is confirmed, `_findings` holds it as a Major
        self._tokens_reviewed = 0
        self._unanchored = 0
        self._children = 0
        # Half of the room goes to the diff. The rest is for the role, the overview and tool results.
        room = reviewer.model.context_tokens - reviewer.model.output_tokens - _INSTRUCTIONS
        self._part_tokens = min(LARGEST_PART, room // 2)

    def review(self) -> Outcome:
        outcome = self._attempt(self._review_parts)
        left_out = self._backlog.passed_over
        if outcome.status is AgentStatus.COMPLETED:
            left_out += (Unaudited(path, "did not fit in the model's review") for path in self._backlog.paths)
        elif self._tokens_reviewed:
            left_out += (Unaudited(path, "the model's review stopped before it") for path in self._backlog.paths)
        dropped = f"discarded {self._unanchored} finding(s) that quoted no changed line" if self._unanchored else ""
        return replace(
            outcome,
            findings=tuple(self._findings.values()),
            unaudited=(*outcome.unaudited, *dict.fromkeys(left_out)),
            note="; ".join(filter(None, (outcome.note, dropped))),
        )

    def task(self, description: str, prompt: str) -> Outcome:
        return self._attempt(lambda: self._answer(description, prompt))

    def _attempt(self, work: Callable[[], str | None]) -> Outcome:
        try:
            answer = work() or ""
        except (AuditError, OSError) as error:
            status = AgentStatus.SKIPPED if isinstance(error, OutOfTime | Unavailable) else AgentStatus.ERROR
            note = self._clean(str(error))[:_NOTE_CHARACTERS]
            if isinstance(error, OutOfTime):
                note += "; timeouts.single_agent and timeouts.overall set the limits"
            unaudited = Unaudited(self._agent.name, f"the model did not finish: {note}")
            return Outcome(unaudited=(unaudited,), status=status, note=note, usage=self._allowance.usage)
        return Outcome(usage=self._allowance.usage, answer=answer)

    def _review_parts(self) -> None:
        while self._backlog and self._tokens_reviewed < LARGEST_REVIEW:
            self._allowance.deadline.check()
            part, claims = self._ask_about_next_part(prompts.REVIEW_SYSTEM, REVIEW_FORM)
            self._tokens_reviewed += estimate_tokens(render(part))
            for claim in claims or ():
                self._record(claim, part)
            self._verify_criticals()

    def _answer(self, description: str, prompt: str) -> str:
        """A task is shown the first part of the change. `git diff` has the rest."""
        return self._clean(self._ask_about_next_part(prompts.TASK_SYSTEM, None, description, prompt)[1])

    def _ask_about_next_part(self, system: str, form: Form | None, *task: str) -> tuple[list[Piece], Any]:
        request = self._view.mask(prompts.role(self._agent, self._reviewer.settings.language, *task))
        while True:
            part = self._backlog.take(self._part_tokens)
            if form and not part:
                return part, None
            try:
                return part, self._ask(Question(system, self._shared(part), request, form, self._agent.max_steps))
            except AuditError as error:
                self._backlog.put_back(part)
                if not isinstance(error, TooLong):
                    raise
                # When the part is small, tool results caused the overflow. They shrink with this figure too.
                self._part_tokens = max(estimate_tokens(render(part)) // 2, self._part_tokens // 8)
                if self._part_tokens < _SMALLEST_PART:
                    raise ModelError(f"{error}; give the model more context, and set aria.contextTokens") from error

    def _shared(self, part: list[Piece]) -> str:
        if not self._view.diffs:
            return "There is no change to show. Read the repository's files as you need."
        overview = prompts.overview(self._view, self._reviewer.point, self._reviewer.known, self._extra_tokens)
        is_whole = len(part) == len(self._view.diffs) and all(piece.stop is None for piece in part)
        heading = "The diff:" if is_whole else "One part of the diff. Do not report as missing what may be in another:"
        return f"{overview}\n{heading}\n{prompts.quoted(render(part))}"

    def _record(self, claim: Claim, part: list[Piece]) -> None:
        place = anchor(claim.quote, claim.path, claim.line, self._view.diffs, (piece.diff for piece in part))
        if place is None:
            self._unanchored += 1
        else:
            self._keep(claim._replace(message=self._clean(claim.message), fix=self._clean(claim.fix)), place)

    def _keep(self, claim: Claim, place: Anchor) -> None:
        finding = claim.finding(place)
        key = f"{finding.id}:{finding.line}"
        earlier = self._findings.get(key)
        if key in self._criticals or (earlier and earlier.severity.rank <= finding.severity.rank):
            return
        if finding.severity is Severity.CRITICAL:
            self._criticals[key] = Challenge(finding, place)
            finding = unconfirmed(finding, "the second look did not finish")
        self._findings[key] = finding

    def _verify_criticals(self) -> None:
        for key, challenge in list(self._criticals.items()):
            verdicts = self._ask(challenge.question(self._part_tokens), self._permissions.without("Task"))
            self._findings[key] = challenge.decide(verdicts)
            del self._criticals[key]

    def _ask(self, question: Question, permissions: Permissions | None = None) -> Any:
        delegation = Delegation(self._reviewer.agents, self._delegate)
        deadline = self._allowance.deadline
        toolbox = Toolbox(self._view, permissions or self._permissions, deadline, self._extra_tokens, delegation)
        question = question._replace(shared=encodable(question.shared), request=encodable(question.request))
        return self._reviewer.provider(self._agent).ask(question, toolbox, self._allowance)

    def _delegate(self, child: AgentDefinition, description: str, prompt: str) -> str:
        """The child works in this thread, so it takes the caller's slot and the caller's time."""
        self._children += 1
        if self._children > _MOST_CHILDREN:
            raise Refused(f"you may delegate at most {_MOST_CHILDREN} tasks")
        assignment = Assignment(self._reviewer, child, self._permissions.for_child(child), self._allowance)
        try:
            return assignment._answer(description, prompt)
        except Unavailable:
            raise
        except ModelError as error:
            raise Refused(f"{child.name} gave no answer: {error}") from error

    @property
    def _extra_tokens(self) -> int:
        return min(_LARGEST_EXTRA, self._part_tokens // 3)

    def _clean(self, text: str) -> str:
        return encodable(self._view.mask(text))
