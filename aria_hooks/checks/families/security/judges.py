"""Decide, alike for every language, whether a sign is a fault and whether it must stop a merge."""

import re

from aria_hooks.checks.families.security.scripts import DOWNLOAD, download_severity
from aria_hooks.checks.families.security.sites import Site, words_of
from aria_hooks.report import Severity

CRITICAL, MAJOR, MINOR = Severity

_SWITCH = (
    r"insecure|verif\w+|validat\w+|skip|ignore|disable\w*|trust\w*|unsafe|self signed|allow\w*|ssl\w*|tls|certs?"
    r"|certificates?|ca|debug|dev|development|test\w*|local\w*|prod|production|env|mode|fingerprint"
)
_SAYS_SO = r"insecure|unsafe|unverified|untrusted|danger\w*|no verify|skip|without|peek|inspect|debug|mock|fake"
_VERIFIES = (
    r"(?i)(?:jwt|jws|jose|jsonwebtoken|verifier)\w*\.(?:verify|validate)|jwtVerify\(|(?<![\w.])verify\(|\.verify\("
    r"|verify_?(?:id_?|access_?)?(?:token|jwt|signature)\w*\((?!\s*\))|jwt\.Parse(?:WithClaims)?\(|parse(?:ClaimsJws|SignedClaims)\("
    r"|(?P<keyed>jwt\.decode\([^,\n]{0,100},(?:[^()]|\([^()]{0,100}\)){0,300})"
)
_PASSWORD = r"(?:password|passwd|pwd|passphrase|pw)(?: bytes| str| string| text| plain| salt)?"
_PROTOCOLS = (
    r"pwned|hibp|breach\w*|legacy|old|migrat\w+|compat\w*|nonce|realm|ha|htpasswd|htdigest|mysql|postgres\w*|ldap|ntlm"
    r"|radius|scram\w*|pbkdf|bcrypt|scrypt|argon|hmac|cache|etag|fingerprint|usedforsecurity|sign|signature|pdf|zip"
)
_CREDENTIAL = (
    r"password|passwd|\w+ secret|(?:api|secret|private|encryption|signing|session) key|otp|totp|passcode|session id"
    r"|(?:reset|session|auth|access|refresh|api|csrf|verification|verify|confirmation|activation|login|invite|recovery"
    r"|bearer|remember) token|(?:reset|verification|auth|login|recovery|backup|otp|sms|mfa) codes?"
)


def _has(pattern: str, *codes: str) -> bool:
    return re.search(rf"\b(?:{pattern})\b", words_of(" ".join(codes))) is not None


def _is_opt_in(site: Site) -> bool:
    choice = site.text[site.end : site.end + 200].partition("\n")[0]  # Python's `False if insecure else True`
    return _has(_SWITCH, *site.conditions(), choice if choice.startswith(" if ") else "") or _has(
        _SAYS_SO, site.function_name
    )


def tls_off(site: Site) -> Severity | None:
    """For one client or call. It blocks when credentials go over that connection."""
    is_local = re.search(r"//(?:localhost|127\.0\.0\.1|\[::1\])", site.statement)
    is_pinned = re.search(r"Verify(?:PeerCertificate|Connection)|(?i:fingerprint)|getpeercert", site.function)
    is_default = any(node.kind() == "default_parameter" for node in site.nodes)
    if _is_opt_in(site) or is_local or is_pinned or is_default:
        return None
    is_database = re.search(r"\bssl\s*:", site.statement)  # some hosts offer no other way, so it is often a known risk
    has_credentials = _has(r"auth|authorization|bearer|token|password|api key|secret|credentials", site.statement)
    return CRITICAL if has_credentials and not is_database else MAJOR


def tls_off_everywhere(site: Site) -> Severity | None:
    return None if _is_opt_in(site) else CRITICAL


def signature_off(site: Site) -> Severity | None:
    """The code says outright that no signature is needed."""
    if _is_verified_too(site) or _is_opt_in(site):
        return None
    if _only_looks(site):
        return MINOR
    # OpenID Connect lets a client trust an ID token that it fetched from the provider over TLS.
    is_fetched = _has(r"id token|response|resp", site.statement) and not _reads_request(site)
    return MAJOR if is_fetched else CRITICAL


def signature_off_in_old_pyjwt(site: Site) -> Severity | None:
    """PyJWT 2 ignores `verify=False`. It also demands `algorithms`, so a call without them is written for PyJWT 1."""
    severity = signature_off(site)
    return MAJOR if severity is CRITICAL and "algorithms" in site.statement else severity


def signature_waived(site: Site) -> Severity | None:
    """An option of the very call that should verify."""
    return None if _is_opt_in(site) else CRITICAL


def decodes_only(site: Site) -> Severity | None:
    """A call that reads claims and checks nothing. That is a fault where the claims decide who is calling."""
    severity = signature_off(site)
    if severity is not CRITICAL:
        return severity
    decides = _has(r"auth\w*|verify|validate|guard|middleware|current user|require\w*", site.function_name)
    is_only_check = not _verifies(site.text, site) and _has(r"auth\w*|middlewares?|guards?", site.path)
    return CRITICAL if decides or is_only_check or _reads_request(site) else MAJOR


def decodes_request(site: Site) -> Severity | None:
    """A library made for browsers, where reading one's own token is harmless."""
    return signature_off(site) if _reads_request(site) else None


def _reads_request(site: Site) -> bool:
    reads = r"(?i)\b(?:req|request|r|c|ctx)\.(?:get_?)?(?:headers?|cookies?|meta)\b"
    return re.search(reads, site.function) is not None


def _is_verified_too(site: Site) -> bool:
    """As when the issuer is read first, to choose the key."""
    body = site.function.partition(site.function_name)[2] if site.function_name else site.function
    return _verifies(body, site)


def _verifies(code: str, site: Site) -> bool:
    live = re.sub(r"(?m)^[ \t]*(?:#|//|/?\*).*", "", code.replace(site.statement, ""))
    return any(
        not re.search(r"(?i)false|none|complete|json", match["keyed"] or "") for match in re.finditer(_VERIFIES, live)
    )


def _only_looks(site: Site) -> bool:
    harmless = r"exp|expir\w+|ttl|kid|iss|issuer|jti"
    if _has(harmless + "|header", site.function_name, site.target) and not _has("auth\\w*", site.function_name):
        return True
    after = site.function.partition(site.code)[2]
    return _has(harmless, after) and not _has(r"sub|user\w*|roles?|scopes?|email|admin|uid|id|next", after)


def broken_hash(site: Site) -> Severity | None:
    """MD5 or SHA-1. It blocks when the result is what a login is checked against."""
    if not _hashes_password(site):
        return None
    return CRITICAL if _is_stored(site) else MAJOR


def fast_hash(site: Site) -> Severity | None:
    return MAJOR if _hashes_password(site) and _is_stored(site) else None


def _hashes_password(site: Site) -> bool:
    given = site.statement.partition(site.code)[2]
    fed = re.findall(r"\.(?:update|digest|[wW]rite\w*)\((.{0,200})", site.function) if site.target else []
    is_fed = bool(fed) and not re.search(r"hexdigest|\.update\(|\.digest\(", given) and _names_password(*fed)
    if not is_fed and not _names_password(re.sub(r"""(["'])\w* [^"']*\1""", "", given).split("==")[0]):
        return False
    return not _has(_PROTOCOLS, site.function if site.function_name else site.statement, site.path)


def _names_password(*codes: str) -> bool:
    return any(_ends_in(_PASSWORD, name) for code in codes for name in re.findall(r"\w+", code))


def _is_stored(site: Site) -> bool:
    storing = (
        r"(?:hash\w*|set|check|verify|encrypt\w*|encode) (?:password|passwd|pwd|pw)|register\w*|create user|signup"
    )
    return _has(storing, site.function_name) or _has(r"password|passwd|pwd|pw|hashed", site.target)


def weak_random(site: Site) -> Severity | None:
    is_small = re.fullmatch(r"[\w. =]+\(\d{0,3},? ?\d{1,3}\);?", site.statement)
    if is_small or _has(r"sleep|delay|jitter|timeout|backoff", site.statement) or _is_pick(site):
        return None
    if _has(r"fake|mock|dummy|demo|seeds?|sample|placeholder|factory|factories", site.function_name, site.path):
        return None
    builds = _has(r"generate|gen|create|make|new|random|issue", site.function_name)
    is_size = _has(r"len|length|size|count|n|delay|ttl|expir\w+", site.target) and not _ends_in(
        _CREDENTIAL, site.target
    )
    names = [] if is_size else [site.target, site.function_name if builds else ""]
    if any(_ends_in(_CREDENTIAL, name) for name in names):
        is_game = _has(r"guess\w*", site.text[:20_000])
        spots_stale_reply = re.search(rf"\.current [!=]== {re.escape(site.target)}\b", site.function)  # in React
        return None if is_game or (site.target and spots_stale_reply) else CRITICAL
    is_other_token = _has(r"mask\w*|vocab\w*|logits|tokenizer|lexer|cancel\w*|lock|boundary", site.function)
    return MAJOR if any(_ends_in(r"token|salt|secret", name) for name in names) and not is_other_token else None


def _ends_in(pattern: str, name: str) -> bool:
    return re.search(rf"\b(?:{pattern})$", words_of(name)) is not None


def _is_pick(site: Site) -> bool:
    """One of several existing keys, rather than a character of a new one."""
    chooses = re.search(r"choice|sample|\[[^\]]{0,80}(?:[rR]and|nextInt)", site.statement)
    spells = r"join|chars?|characters|charset|alphabet|letters?|digits|runes?|ascii|symbols"
    return bool(chooses) and not _has(spells, site.statement) and "+=" not in site.statement


def runs_download(site: Site) -> Severity | None:
    match = re.search(DOWNLOAD, site.statement)
    return download_severity(match[0]) if match else None
