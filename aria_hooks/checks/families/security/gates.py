"""Substring tests that decide which parts of the family a file concerns, before any is imported or anything parsed."""

from collections.abc import Iterator

from aria_hooks.checks import paths
from aria_hooks.checks.novelty import added_text, has_any, removed_text
from aria_hooks.repo.change import FileChange

_LANGUAGES = frozenset({"python", "go", "java", "ruby", "rust", *paths.JS_LANGUAGES})

# All in lower case. A changed line holds one of the first words, and the file one of the second, if there are any.
_SIGNATURE = ("jwt verif decode algorithm unsecured", "jwt jose jsonwebtoken oidc unverified verify_signature insecure")
_TOPICS = (
    _SIGNATURE,
    (
        "verify= verify_ verify: verify( ssl= ssl_verif verifier cert_none cert_reqs unverified .verify",
        "false true none ssl",
    ),
    ("insecure unauthorized strictssl danger_ checkserver trustall trustmaterial", ""),
    ("md5 sha1 sha- sha2 sha5", "passw pw"),
    (
        "random rand. rand( rand: randi randr randb choice( choices( rng .sample .nextint",
        "token secret passw otp salt key code session",
    ),
    ("curl wget", ""),
)
_GUARD_WORDS = (
    "auth login logged signed admin staff superuser perm role jwt token guard protect secured user key moderator"
)
_GUARD_STARTS = ("@", "#[", "class ", "before_", "prepend_before_", "export ", "include ")
_PYTHON_PLACES = ("depends(", "security(", ": current", "dep)", "_classes", "decorators", "path(", "url(")
_OTHER_PLACES = (
    *(".use(", ".group(", ".with(", ".put(", ".patch(", ".delete("),
    *('"/', "'/", "`/", '(""', "layer(", ".wrap(", "fn ", ".authenticated(", ".hasrole(", ".hasa", ".get(", ".post("),
)
_SCRIPT_WORDS = ("curl", "wget", "iex", "invoke-expression", "node_tls_", "ssl_no_verify", "sslverify")
_SCRIPT_SUFFIXES = frozenset({"", "sh", "bash", "zsh", "ps1", "mk", "yml", "yaml", "dockerfile", "tf", "env"})
_SCRIPT_NAMES = ("Dockerfile", "Containerfile", "Makefile", "package.json", ".env")
_OPENING_CONTROLS = "\u202a\u202b\u202d\u202e\u2066\u2067\u2068"


def parts_for(file: FileChange) -> Iterator[str]:
    """Names of modules."""
    path = file.path
    if paths.is_doc(path) or paths.suffix_of(path) in ("po", "txt", "svg"):
        return
    if any(text and not text.isascii() and has_any(text, _OPENING_CONTROLS) for text in (file.new_text, file.old_text)):
        yield "bidi"
    if is_judged_code(file):
        yield from ["code"] if _touches_a_topic(file) else []
        yield from ["routes"] if file.old and _may_lose_a_guard(file) else []
    elif paths.suffix_of(path) in _SCRIPT_SUFFIXES or file.name.startswith(_SCRIPT_NAMES):
        if has_any((added_text(file) + removed_text(file)).lower(), _SCRIPT_WORDS):
            yield "scripts"
        is_action = file.name in ("action.yml", "action.yaml") and not paths.is_test(path)
        if is_action or (path.rpartition("/")[0].endswith("/workflows") and path.startswith(".")):
            yield "workflows"


def is_judged_code(file: FileChange) -> bool:
    path = file.path
    is_source = paths.language_of(path) in _LANGUAGES and paths.is_product_code(path) and ".bundle." not in path
    return is_source and not paths.is_bundle(path, file.new_text or "")


def _touches_a_topic(file: FileChange) -> bool:
    added = added_text(file).lower().replace(" =", "=")
    # Removing a line can bring a fault too: the one that verified the token.
    topics = [topic for topic in _TOPICS if has_any(added, topic[0].split())]
    topics += [_SIGNATURE] if has_any(removed_text(file).lower(), ("verif", "jwt")) else []
    text = (file.new_text or "").lower() if topics else ""
    return any(not companions or has_any(text, companions.split()) for _, companions in topics)


def _may_lose_a_guard(file: FileChange) -> bool:
    if "skip_before_" in added_text(file):
        return True
    removed = removed_text(file).lower()
    words = [word for word in _GUARD_WORDS.split() if word in removed]
    lines = (line.strip() for line in removed.split("\n") if has_any(line, words)) if words else ()
    return any(_may_apply_a_guard(line, file.path.endswith(".py")) for line in lines)


def _may_apply_a_guard(line: str, is_python: bool) -> bool:
    is_list_item = line.endswith(",") and line[0].isalpha() and line.count(" ") < 3 and "=" not in line
    if not is_python:
        return is_list_item or line.startswith(_GUARD_STARTS) or has_any(line, _OTHER_PLACES)
    if line.startswith("class ") or (is_list_item and not has_any(line, _PYTHON_PLACES)):
        return has_any(line, ("required", "passestest", "authenticated", "isadmin", "permission", "authmixin"))
    return line.startswith("@") or has_any(line, _PYTHON_PLACES)
