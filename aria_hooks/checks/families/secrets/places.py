"""How much a secret matters where it stands."""

import re
from functools import lru_cache

from aria_hooks.checks import paths
from aria_hooks.checks.credentials import assignments, keys, urls
from aria_hooks.checks.credentials.sightings import Sighting
from aria_hooks.report import Severity

_TEMPLATE_NAME = r"(?i)(?:^|[._-])(?:example|sample|template|tmpl|dist)(?:$|\.)"
_DEVELOPMENT_NAME = r"(?i)(?:^|[._-])(?:test|testing|dev|development|local|localhost|ci|dummy|snakeoil)(?:$|[._-])"
# Tests of such code need lifelike fakes.
_ABOUT_SECRETS = r"(?i)redact|mask|scrub|saniti[sz]|leak|secrets?[._-]?(?:scan|detect|guard|filter)"
_CLIENT_CONFIGS = ("google-services.json", "GoogleService-Info.plist", "AndroidManifest.xml", "firebase_options.dart")
_TRANSLATIONS = frozenset({"locale", "locales", "i18n", "lang", "translations"})


def severity_at(sighting: Sighting) -> Severity | None:
    secret, path = sighting.secret, sighting.path
    if secret.severity is None:
        return None
    if secret.kind == "google-api-key" and paths.name_of(path) in _CLIENT_CONFIGS:
        return Severity.MINOR
    limit = _limit(sighting)
    return limit and max(limit, secret.severity, key=lambda severity: severity.rank)


def _limit(sighting: Sighting) -> Severity | None:
    """The highest severity that this kind of secret gets in this kind of file."""
    secret, path = sighting.secret, sighting.path
    name = paths.name_of(path)
    is_test_data = paths.is_test(path) or paths.is_fixture(path) or paths.is_vendored(path)
    is_sample = paths.is_example(path) or re.search(_TEMPLATE_NAME, name) is not None
    is_shown = is_sample or paths.is_doc(path)
    is_development = bool(re.search(_DEVELOPMENT_NAME, name) or re.search(r"(?i)(?:^|[/_-])test[_-]\w+/", path))
    if secret.kind in (assignments.KIND, "jwt") or secret.proven is False:
        if is_test_data or paths.is_generated(path) or paths.folders_of(path) & _TRANSLATIONS:
            return None
        return Severity.MINOR if is_shown else Severity.MAJOR
    if secret.kind in (keys.KIND, urls.KIND):
        # Anyone can make one of these for a test or a manual. A vendor's token comes from a real account.
        if is_test_data:
            return Severity.MINOR
        if is_shown or (is_development and secret.kind == keys.KIND):
            return Severity.MAJOR
    if is_test_data and re.search(_ABOUT_SECRETS, name):
        return Severity.MINOR
    is_called_example = paths.is_doc(path) and _says_example(sighting.nearby)
    if is_test_data or paths.is_lock_file(path) or ((is_sample or is_called_example) and not secret.proven):
        return Severity.MAJOR
    return Severity.CRITICAL


@lru_cache(maxsize=1)  # one long line may hold many secrets
def _says_example(lines: tuple[str, ...]) -> bool:
    return re.search(r"(?i)example|sample|e\.g\.", " ".join(lines)) is not None
