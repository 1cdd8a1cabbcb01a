"""Token counts, which servers leave out or give as null."""

from aria_hooks.report import Usage
from aria_hooks.review.question import Json


def read_usage(counts: Json, *names: str) -> Usage:
    """`names` are the server's words for input, output and cached tokens."""
    return Usage(*(count if isinstance(count := counts.get(name), int) else 0 for name in names))


def anthropic_usage(reply: Json) -> Usage:
    """Anthropic counts cached tokens apart from the input. We count them in it, as the others do."""
    counts = reply.get("usage") or {}
    usage = read_usage(counts, "input_tokens", "output_tokens", "cache_read_input_tokens")
    return usage + read_usage(counts, "cache_creation_input_tokens") + Usage(input=usage.cached)
