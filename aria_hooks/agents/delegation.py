"""Auto-delegation: scores a request against each agent's name and description, without a model."""

import re
from collections import Counter
from collections.abc import Iterable
from math import sqrt

from aria_hooks.agents.definition import AgentDefinition
from aria_hooks.agents.member import Member
from aria_hooks.agents.terms import Terms, terms_of
from aria_hooks.config import AutoDelegation

MENTION_SCORE = 0.96
_RARE = 5  # a term that more agents than this share says less about each of them
_TERMS_SHOWN = 5


def pick(agents: Iterable[AgentDefinition], request: str, auto: AutoDelegation) -> list[Member]:
    """The best `max_tasks` that reach `min_confidence`, best first. Nobody, if auto-delegation is off."""
    if not auto.enabled:
        return []
    ranked = rank(agents, request)
    return [member for member in ranked if (member.score or 0) >= auto.min_confidence][: max(0, auto.max_tasks)]


def rank(agents: Iterable[AgentDefinition], request: str) -> list[Member]:
    """Every agent that is not hidden and has anything in common with the request, best first."""
    asked = terms_of(request)
    request = " ".join(request.lower().split())
    profiles = [(agent, terms_of(agent.name), _profile(agent)) for agent in agents if not agent.hidden]
    names_with = Counter(term for _, name, _ in profiles for term in name)
    agents_with = Counter(term for _, _, profile in profiles for term in profile)
    members = []
    for agent, name, profile in profiles:
        sharers = {term: (names_with if term in name else agents_with)[term] for term in profile if term in asked}
        evidence = sum(min(1, sqrt(_RARE / count)) for count in sharers.values()) - _by_chance(profile, asked)
        if _is_mentioned(agent.name.lower(), request):
            members.append(Member(agent, MENTION_SCORE, "the request names it"))
        elif evidence > 0:
            telling = sorted(sharers, key=lambda term: (sharers[term], term))[:_TERMS_SHOWN]
            members.append(
                Member(agent, _confidence(evidence), f"matches {', '.join(map(asked.__getitem__, telling))}")
            )
    return sorted(members, key=lambda member: (-(member.score or 0), member.agent.name))


def _by_chance(profile: Terms, asked: Terms) -> float:
    """Two long texts share some words whatever they are about: about 4 for 35 terms against 60, none for short ones."""
    return max(0, len(profile) * sqrt(len(asked)) - 80) / 50


def _confidence(evidence: float) -> float:
    """One shared term gives 0.62, two 0.74, three 0.79; no number of them reaches a mention."""
    return round(0.92 - 0.45 / (evidence + 0.5), 2)


def _profile(agent: AgentDefinition) -> Terms:
    # The dialogue of an example is about some imagined project, and would match by chance.
    return terms_of(f"{agent.name} {agent.description.partition('<example>')[0]}")


def _is_mentioned(name: str, request: str) -> bool:
    if name not in request:
        return False
    start, end = r"(?<![a-z0-9_/.@-])", r"(?![a-z0-9_/-]|\.[a-z0-9])"
    quoted = re.escape(name)
    forms = [
        rf"{start}@{quoted}{end}",
        rf"{start}{quoted} ?(?:(?:sub)?agent\b|智能体|代理)",
        rf"(?:\bask|\bdelegate to|使用|让|请|交给|委派给) ?(?:the )?{quoted}{end}",
    ]
    if "-" in name:  # a name of one word, such as `debugger`, also occurs in its everyday sense
        forms.append(rf"(?:\b(?:use|have|run)|用) ?(?:the )?{quoted}{end}")
    return re.search("|".join(forms), request) is not None
