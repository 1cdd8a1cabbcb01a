"""The family's rules."""

from aria_hooks.checks.rule import Example, Rule
from aria_hooks.report import Category, Severity

_WORKFLOW = ".github/workflows/ci.yml"
_STEPS = "jobs:\n  ci:\n    runs-on: ubuntu-latest\n    steps:\n"
_TITLE = "${{ github.event.issue.title }}"
_BUILD_HEAD = (
    _STEPS + "      - uses: actions/checkout@v4\n        with:\n"
    "          ref: ${{ github.event.pull_request.head.sha }}\n      - run: npm ci && npm test\n"
)
_AUTH = 'import jwt from "jsonwebtoken";\n\nexport function authenticate(token: string) {{\n  return jwt.{};\n}}\n'
_VIEW = '@app.route("/orders")\n{}def orders():\n    return list_orders()\n'


def _rule(name: str, cwe: int, summary: str, fix: str, path: str, bad: str, good: str, before: str = "") -> Rule:
    old = {path: before} if before else {}
    examples = Example({path: bad}, old), Example({path: good}, old)
    return Rule(f"security.{name}", Severity.CRITICAL, Category.SECURITY, summary, fix, *examples, cwe)


SIGNATURE = _rule(
    "unverified-token",
    347,
    "A token is accepted without checking its signature, so anyone can forge one",
    "Verify it with the key and a fixed list of algorithms before you read its claims.",
    "src/auth.ts",
    _AUTH.format("decode(token)"),
    _AUTH.format('verify(token, key, { algorithms: ["HS256"] })'),
)
TLS = _rule(
    "tls-off",
    295,
    "TLS certificates are not verified, so anyone on the network can pose as the server",
    "Leave verification on. For a private authority, pass its certificate.",
    "app/billing.py",
    "requests.post(url, auth=account, verify=False)\n",
    'requests.post(url, auth=account, verify="certs/ca.pem")\n',
)
GUARD = _rule(
    "auth-removed",
    306,
    "A route lost the guard that protected it",
    "Put the guard back. If the route is meant to be public, say so in an allow comment.",
    "app/views.py",
    _VIEW.format(""),
    _VIEW.format('@roles_required("clerk")\n'),
    before=_VIEW.format("@login_required\n"),
)
HASH = _rule(
    "weak-password-hash",
    916,
    "A password goes through a fast hash, which can be guessed at billions of tries a second",
    "Use Argon2, scrypt, bcrypt or PBKDF2, or your framework's password hasher.",
    "app/users.py",
    "user.password_hash = hashlib.md5(password.encode()).hexdigest()\n",
    "user.password_hash = bcrypt.hashpw(password.encode(), bcrypt.gensalt())\n",
)
RANDOM = _rule(
    "weak-random",
    338,
    "A credential comes from a random generator whose output can be predicted",
    "Use the secure generator: `secrets`, `crypto.randomBytes`, `crypto/rand`, `SecureRandom` or `OsRng`.",
    "src/reset.js",
    "const resetToken = Math.random().toString(36).slice(2);\n",
    'const resetToken = crypto.randomBytes(32).toString("hex");\n',
)
EXPRESSION = _rule(
    "workflow-injection",
    78,
    "Text that an outsider writes is pasted into a workflow's script",
    'Pass it through `env:` and use the variable in quotes, as in "$TITLE".',
    _WORKFLOW,
    f'on: issues\n{_STEPS}      - run: echo "{_TITLE}"\n',
    f'on: issues\n{_STEPS}      - run: echo "$TITLE"\n        env:\n          TITLE: {_TITLE}\n',
)
CHECKOUT = _rule(
    "untrusted-checkout",
    829,
    "A `pull_request_target` workflow checks out the pull request's code while it holds secrets and a write token",
    "Build it under `pull_request`, and do the privileged part in a `workflow_run` workflow that runs none of it.",
    _WORKFLOW,
    "on: pull_request_target\n" + _BUILD_HEAD,
    "on: pull_request\n" + _BUILD_HEAD,
)
PIPE = _rule(
    "download-to-shell",
    494,
    "A download is run without being checked",
    "Save a fixed version over HTTPS, check its checksum or signature, and then run it.",
    "Dockerfile",
    "RUN curl -fsSL http://get.tools.dev/install.sh | sh\n",
    "RUN curl -fsSLO https://get.tools.dev/1.4/install.sh && sha256sum -c install.sum && sh install.sh\n",
)
BIDI = _rule(
    "bidi-control",
    451,
    "An invisible control character makes this line read differently from how it runs",
    "Delete it, or write it as an escape such as \\u202e.",
    "src/access.js",
    "/* \u202e } \u2066if (isAdmin)\u2069 \u2066 admins only */\n",
    'const greeting = "\u2067שלום\u2069";\n',
)

RULES = (SIGNATURE, TLS, GUARD, HASH, RANDOM, EXPRESSION, CHECKOUT, PIPE, BIDI)
