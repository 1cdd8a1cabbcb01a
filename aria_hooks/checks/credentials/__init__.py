"""Finds credentials in text. The `secrets` family reports them, and `masking` hides them."""

from collections.abc import Iterator
from itertools import chain

from aria_hooks.checks.credentials import keys
from aria_hooks.checks.credentials.assignments import find_assignments
from aria_hooks.checks.credentials.secret import Secret
from aria_hooks.checks.credentials.tokens import find_tokens
from aria_hooks.checks.credentials.urls import find_url_passwords


def find_secrets(text: str, *, bare_values: bool = False) -> Iterator[Secret]:
    """With `bare_values`, unquoted words are data, not code.

    The most specific reading of a value decides: a token in an assignment is judged as a token, also when the
    judgement is "only an example". The other readings follow without a severity.
    """
    claimed = bytearray(len(text))
    specific = chain(keys.find_private_keys(text), find_tokens(text), find_url_passwords(text))
    for secret in chain(specific, find_assignments(text, bare_values)):
        start, end = secret.span
        yield secret._replace(severity=None) if claimed.find(1, start, end) >= 0 else secret
        if secret.severity or secret.is_settled:
            claimed[start:end] = b"\1" * (end - start)
