"""One audit, from request to report."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from aria_hooks.agents.discovery import Roster, discover
from aria_hooks.agents.selection import Member, missing_from_team, select_team
from aria_hooks.auditing.cache import Cache
from aria_hooks.auditing.request import Options, Request
from aria_hooks.auditing.scope import Scope
from aria_hooks.auditing.team import Assignment, TeamRun
from aria_hooks.auditing.verdict import deduplicate, verdict_of
from aria_hooks.auditing.waiving import apply_waivers
from aria_hooks.config import HARD_CAP, Settings
from aria_hooks.policy.governing import Policy, base_policy, work_tree_policy
from aria_hooks.policy.weakening import weakened_team
from aria_hooks.repo.change import Change
from aria_hooks.report import Finding, Point, Report
from aria_hooks.review.model import Model, configured_model


def run_audit(request: Request, options: Options) -> Report:
    started, git = time.monotonic(), request.change.git
    policy = _policy(request)
    settings = options.applied_to(policy.settings)
    scope = Scope(request, settings)
    model = configured_model(git.config, os.environ) if scope.change.files else None
    mask = lazy_masker(scope.change)

    roster = load_roster(policy, options)
    about = partial(_in_words, scope.change)
    team = select_team(roster, request.point, named=options.agents, request=about, auto=settings.auto_delegation)

    # A sync brings rule changes that are already shared.
    on_policy = [] if request.other_parents else list(_policy_findings(request, policy, team))
    team_run = TeamRun(scope, settings, request.point, mask, options)
    saved = _cache(request, scope, settings, team, model, on_policy) if options.use_cache else None
    cached = saved.load() if saved else None
    agents = cached or team_run.run([Assignment(m.agent, m.score) for m in team], model, roster, on_policy)
    unaudited = tuple(dict.fromkeys((*scope.unaudited, *team_run.unaudited)))
    if saved and not cached and not unaudited:
        saved.store(agents)

    agents, waived, waiver_notes = apply_waivers(agents, scope.change, settings, mask, request.is_own_work)
    issues = deduplicate(agents)
    return Report(
        *(request.point, request.subject, verdict_of(issues), agents, issues, waived, unaudited),
        notes=(*request.notes, *scope.notes, *_policy_notes(settings, roster, request.point), *waiver_notes),
        strict=settings.strict,
        language=settings.language,
        cached=cached is not None,
        total_ms=round(1000 * (time.monotonic() - started)),
        files=len(scope.change.files),
    )


def load_roster(policy: Policy, options: Options) -> Roster:
    return discover(
        policy.agent_files,
        agent_dirs=policy.settings.agent_dirs,
        extra_dirs=options.agent_dirs,
        registered=options.workers,
    )


def lazy_masker(change: Change) -> Callable[[str], str]:
    """A clean change has no text to mask."""

    @cache
    def built() -> Callable[[str], str]:
        from aria_hooks.checks.masking import masker

        return masker(change)

    return lambda text: built()(text)


def _policy(request: Request) -> Policy:
    change = request.change
    return work_tree_policy(change.git, change.head) if request.is_own_work else base_policy(change.base, change.head)


def _policy_findings(request: Request, policy: Policy, team: Sequence[Member]) -> Iterator[Finding]:
    yield from policy.findings
    if not request.is_own_work:
        yield from weakened_team(request.change, (member.agent for member in team))


def _in_words(change: Change) -> str:
    """What auto-delegation matches against."""
    return "\n".join([*(commit.subject for commit in change.commits), *(file.path for file in change.files)])


def _cache(
    request: Request, scope: Scope, settings: Settings, team: Sequence[Member], model: Model | None, *more: object
) -> Cache | None:
    """None when the result hangs on something more than the trees: an installed program, a coverage report, or tags."""
    if request.point is Point.POST_SPEC or settings.coverage_report or any(member.agent.command for member in team):
        return None
    change = scope.change
    trees = [snapshot.tree for snapshot in (change.base, change.head, *(change.sides or ()), *request.other_parents)]
    audited = (request.point, trees, change.incoming, scope.shared and scope.shared.incoming, list(change.by_path))
    return Cache(change.git, audited, settings, team, model and model.fingerprint, more)


def _policy_notes(settings: Settings, roster: Roster, point: Point) -> Iterator[str]:
    yield from (f"The agent file {path} was skipped: {reason}" for path, reason in missing_from_team(roster, point))
    if settings.max_parallel_agents > HARD_CAP:
        yield f"max_parallel_agents is {settings.max_parallel_agents}; it is clamped to the hard cap of {HARD_CAP}."
