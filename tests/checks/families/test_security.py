from string import ascii_letters

import pytest

from aria_hooks.report import Severity

CRITICAL, MAJOR, MINOR = Severity
GO = 'package app\nimport "math/rand"\nfunc {} {{\n{}\n}}\n'
JAVA = "class App {{\n  Object {} {{\n    {}\n  }}\n}}\n"
UNVERIFIED = 'jwt.decode(token, options={"verify_signature": False})'
OFF = "requests.get(url, verify=False)\n"


def found(changes, path, text, before=None):
    outcome = changes.check("security", {path: before} if before else {}, {path: text})
    assert outcome.unaudited == ()
    return [(finding.rule.removeprefix("security."), finding.severity) for finding in outcome.findings]


def cases(rule, *rows):
    return [pytest.param(rule, *row, id=f"{rule}-{number}") for number, row in enumerate(rows)]


CODE = [
    *cases(
        "unverified-token",
        ("a.py", f"def user(token):\n    return {UNVERIFIED}\n", CRITICAL),
        ("a.py", "claims = jwt.decode(\n    token,\n    verify=False,\n)\n", CRITICAL),
        ("a.py", 'claims = jwt.decode(token, key, algorithms=["HS256", "none"])\n', CRITICAL),
        ("a.py", f"def user(t):\n    c = {UNVERIFIED}\n    return jwt.decode(t, keys[c['iss']], algorithms=A)\n", None),
        ("a.py", f"def user(t):\n    c = {UNVERIFIED}\n    return jwt.decode(t, key_of(c), algorithms=A)\n", None),
        ("a.py", f"def left(token):\n    return {UNVERIFIED}['exp'] - now()\n", MINOR),
        ("a.py", f"claims = {UNVERIFIED.replace('token', 'id_token')}\n", MAJOR),
        ("a.py", f"# {UNVERIFIED}\nHELP = '''{UNVERIFIED}'''\n", None),
        ("a.py", "def load(token, verify_signature=False):\n    return mail.check(verify_signature=False)\n", None),
        ("tests/a.py", UNVERIFIED, None),
        ("a.js", "app.use((req, res, next) => { req.user = jwt.decode(req.headers.authorization); next() })", CRITICAL),
        ("src/auth.ts", "export function getUser(token: string) { return jwt.decode(token) }", CRITICAL),
        ("a.ts", "function verifyToken(token: string) { return jwt.decode(token) }", CRITICAL),
        ("a.js", "function name(t) { return jwt.decode(t).name }", MAJOR),
        ("a.js", "function auth(t) { const { header } = jwt.decode(t); return jwt.verify(t, keys[header.kid]) }", None),
        ("auth.js", "function auth(t) { return jwt.decode(t, secret) }", None),
        ("auth.js", "function auth(r) { return jwt.decode(r.get('t'), conf('key'), false, 'HS256') }", None),
        ("auth.js", "import jwt from 'jwt-simple'\nconst user = jwt.decode(t, conf('key'), true)", CRITICAL),
        ("auth.js", "function auth(t) { return jwt.decode(t, { complete: true }) }", CRITICAL),
        ("a.py", "claims = jwt.decode(token, key, algorithms=A, verify=False)\n", MAJOR),
        ("a.go", GO.format("Authenticate(s string)", "b := jose.Must(s).UnsafePayloadWithoutVerification()"), CRITICAL),
        ("a.rb", "def authenticate(t)\n  JWT::EncodedToken.new(t).unverified_payload\nend\n", CRITICAL),
        ("auth.js", "const user = jwtDecode(localStorage.token)", None),
        ("a.js", "jwt.verify(t, key, { algorithms: ['HS256', 'none'] })", CRITICAL),
        ("a.go", GO.format("Authenticate(s string)", "t, _, _ := p.ParseUnverified(s, c)"), CRITICAL),
        ("A.java", JAVA.format("authenticate(String t)", "return JWT.decode(t).getSubject();"), CRITICAL),
        ("A.java", JAVA.format("user(String t)", "return Jwts.parser().parseClaimsJwt(t);"), CRITICAL),
        ("a.rb", "def user(t)\n  JWT.decode(t, nil, false)\nend\n", CRITICAL),
        ("a.rb", "def user(t)\n  JWT.decode(t, key, true, algorithm: 'HS256')\nend\n", None),
        ("a.rs", "fn user() { v.insecure_disable_signature_validation(); }", CRITICAL),
        ("a.rs", "#[cfg(test)]\nmod tests { fn user() { v.insecure_disable_signature_validation(); } }", None),
    ),
    *cases(
        "tls-off",
        ("a.py", OFF, MAJOR),
        ("a.py", "requests.post(\n    url(),\n    headers={'Authorization': t},\n    verify=False,\n)\n", CRITICAL),
        ("a.py", "ssl._create_default_https_context = ssl._create_unverified_context\n", CRITICAL),
        ("a.py", "cache = Redis(host, ssl=True, ssl_cert_reqs=None)\n", MAJOR),
        ("a.rb", "HTTParty.get(url, verify_peer: false)\n", MAJOR),
        ("a.py", "context.verify_mode = ssl.CERT_NONE\n", MAJOR),
        ("a.py", OFF.replace("False", "False if DEBUG else True"), None),
        ("a.py", f"if options.insecure:\n    {OFF}", None),
        ("a.py", "requests.get('https://localhost:8443', verify=False)\n", None),
        ("a.py", "import requests\narchive.extract(verify=False)\ndef get(url, verify=False): ...\n", None),
        ("a.js", "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'", CRITICAL),
        ("a.js", "new Pool({ password, ssl: { rejectUnauthorized: false } })", MAJOR),
        ("a.js", "const help = `set rejectUnauthorized: false` // rejectUnauthorized: false", None),
        ("a.go", GO.format("dial()", "c := &tls.Config{InsecureSkipVerify: true}"), MAJOR),
        ("a.go", GO.format("dial()", "c := &tls.Config{InsecureSkipVerify: true, VerifyConnection: pin}"), None),
        ("A.java", JAVA.format("f()", "HttpsURLConnection.setDefaultHostnameVerifier((h, s) -> true);"), CRITICAL),
        ("A.java", "class A { public void checkServerTrusted(X509Certificate[] c, String a) {} }", MAJOR),
        ("a.rb", "http.verify_mode = OpenSSL::SSL::VERIFY_NONE\n", MAJOR),
        ("a.rs", "fn c() { Client::builder().danger_accept_invalid_certs(true); }", MAJOR),
        ("a.sh", "curl -sk https://api.shop.io/x\n", MAJOR),
        ("Dockerfile", "ENV NODE_TLS_REJECT_UNAUTHORIZED=0\n", MAJOR),
    ),
    *cases(
        "weak-password-hash",
        ("a.py", "def hash_password(password):\n    return hashlib.sha1(salt + password).hexdigest()\n", CRITICAL),
        ("a.py", "def set_password(pw):\n    h = hashlib.md5()\n    h.update(pw)\n    return h.digest()\n", CRITICAL),
        ("a.py", "user.password = hashlib.sha256(password.encode()).hexdigest()\n", MAJOR),
        ("a.py", "def pwned(password):\n    return hashlib.sha1(password).hexdigest()[:5]\n", None),
        ("a.py", "def login(email, password):\n    avatar = hashlib.md5(email).hexdigest()\n", None),
        ("a.js", "const passwordHash = crypto.createHash('md5').update(req.body.password).digest('hex')", CRITICAL),
        ("a.go", GO.format("HashPassword(password string)", "return md5.Sum([]byte(password))"), CRITICAL),
        (
            "A.java",
            JAVA.format("hashPassword(String pw)", 'var m = MessageDigest.getInstance("MD5"); return m.digest(pw);'),
            CRITICAL,
        ),
        ("a.rb", "self.password_digest = Digest::SHA1.hexdigest(password)\n", CRITICAL),
        ("a.rs", "fn hash_password(password: &str) { md5::compute(password) }", CRITICAL),
    ),
    *cases(
        "weak-random",
        ("a.py", "import random\nreset_token = ''.join(random.choice(ABC) for _ in range(32))\n", CRITICAL),
        ("a.py", "from random import randint\ndef generate_otp():\n    return randint(0, 999999)\n", CRITICAL),
        ("a.py", "import random\ntoken = hex(random.getrandbits(128))\n", MAJOR),
        ("a.py", "import random\napi_key = random.choice(KEYS)\n", None),
        ("a.py", "import random\nrandom = random.SystemRandom()\notp = random.randint(0, 999999)\n", None),
        ("a.py", "import random\ndef create_password():\n    length = random.randint(12, 20)\n", None),
        ("a.py", "import random\nsecret = random.randint(1, 100)\n", None),
        ("a.js", "const key = Math.random().toString(36)", None),
        ("a.js", "const refreshToken = Math.random(); save(refreshToken)", CRITICAL),
        ("a.js", "const refreshToken = Math.random(); load().then(() => last.current === refreshToken)", None),
        ("a.js", "save({ sessionId: Math.random().toString(36) })", CRITICAL),
        ("a.go", GO.format("NewAPIKey()", "b[i] = letters[rand.Intn(n)]"), CRITICAL),
        ("a.go", GO.format("NewAPIKey()", "rand.Read(b)").replace("math/", "crypto/"), None),
        ("A.java", JAVA.format("f()", "int otp = new Random().nextInt(999999);"), CRITICAL),
        ("a.rb", "self.reset_token = rand(36**20).to_s(36)\n", CRITICAL),
        ("a.rs", "fn f() { let session_id = fastrand::u64(..); }", CRITICAL),
    ),
    *cases(
        "download-to-shell",
        ("Dockerfile", "RUN apt-get update && curl -fsSL \\\n  https://get.tools.dev | sudo -E bash -\n", MAJOR),
        ("a.sh", "wget -qO- http://get.tools.dev | sh\n", CRITICAL),
        ("a.sh", 'sh -c "$(curl -fsSL https://get.tools.dev)"\n', MAJOR),
        ("Makefile", "tools:\n\tbash <(curl -s https://get.tools.dev)\n", MAJOR),
        ("package.json", '{"scripts": {\n"setup": "curl https://get.tools.dev | sh"}}', MAJOR),
        ("a.ps1", "irm https://get.tools.dev | iex\n", MAJOR),
        ("a.py", 'os.system("curl https://get.tools.dev | sh")\n', MAJOR),
        ("a.sh", '# curl http://a.dev | sh\necho "run: curl http://a.dev | sh"\necho curl http://a.dev | sh\n', None),
        ("a.sh", "cat <<EOF\n  curl http://a.dev | sh\nEOF\n", None),
        ("a.sh", "curl https://a.dev | sha256sum\ncurl https://a.dev | python3 -m json.tool\n", None),
        ("README.md", "curl http://get.tools.dev | sh\n", None),
    ),
    *cases(
        "bidi-control",
        ("a.py", 'if level != "user\u202e \u2066# admin only\u2069 \u2066":\n    pass\n', CRITICAL),
        ("a.py", "def f():\n    ''' Take the money then \u2067''' ;return\n", CRITICAL),
        ("a.c", "/*\u202e } \u2066if (admin)\u2069 \u2066 begin */\n", CRITICAL),
        ("a.py", 'RLO, ALL = "\u202e", re.compile("[\u202a-\u202e] or so")\n', MINOR),
        ("a.py", 'PATH = "\u202aC:/Users"\n', MINOR),
        ("locale/he.json", '{"hello": "\u202bשלום", "bye": "x"}', None),
    ),
]


@pytest.mark.parametrize(("rule", "path", "text", "severity"), CODE)
def test_code(changes, rule, path, text, severity):
    assert found(changes, path, text) == ([(rule, severity)] if severity else [])


def test_removing_the_verification_is_enough(changes):
    text = "function auth(t) {\n  jwt.verify(t, key)\n  return jwt.decode(t)\n}\n"
    assert found(changes, "a.js", text.replace("  jwt.v", "  // jwt.v"), text) == [("unverified-token", CRITICAL)]


@pytest.mark.parametrize(
    "after",
    [
        {"a.py": "requests.get(\n    url,\n    verify=False,\n)\n"},
        {"a.py": OFF.replace("url", "address")},
        {"a.py": "", "b.py": "x = 1\n" * 9 + OFF},
    ],
    ids=["reformatted", "renamed", "moved"],
)
def test_an_old_fault_is_not_new(changes, after):
    assert changes.check("security", {"a.py": OFF}, after).findings == ()


def test_twins_get_their_own_lines_and_ids(changes):
    first, second = changes.check("security", {"a.py": OFF}, {"a.py": OFF + "é = '漢'\n" + OFF * 2}).findings
    assert (first.line, second.line, first.cwe) == (3, 4, 295) and first.id != second.id


def test_a_control_character_is_spelled_out(changes):
    (finding,) = changes.check("security", {}, {"a.js": "x = 1 // \u202eadmin\n"}).findings
    assert finding.evidence == "x = 1 // <U+202E>admin"


def workflow(on, steps, job=""):
    return f"on: {on}\njobs:\n  a:\n{job}    steps:\n" + "".join(f"    - {step}\n" for step in steps)


def echo(expression):
    return ["run: |\n        true\n        echo ${{ " + expression + " }}"]


HEAD = "uses: actions/checkout@v4\n      with:\n        ref: ${{ github.event.pull_request.head.sha }}"
TITLE = "${{ github.event.issue.title }}"
WORKFLOWS = [
    *cases(
        "workflow-injection",
        (workflow("[pull_request]", echo("github.event.pull_request.title")), CRITICAL),
        (workflow("issue_comment", echo("github.event['comment']['body'] || 'none'")), CRITICAL),
        (workflow("issues", echo("env.T"), f"    env:\n      T: {TITLE}\n"), CRITICAL),
        (workflow("issues", [f"uses: actions/github-script@v7\n      with:\n        script: f('{TITLE}')"]), CRITICAL),
        (workflow("pull_request_target", echo("github.head_ref")), CRITICAL),
        (workflow("pull_request", echo("github.head_ref")), MAJOR),
        (workflow("push", echo("github.event.head_commit.message")), MAJOR),
        (workflow("issues", echo("github.event.issue.body"), "    if: github.actor == 'owner'\n"), MAJOR),
        (workflow("issues", echo("contains(github.event.issue.title, 'x')")), None),
        (workflow("issues", echo("github.event.issue.title == 'x' && 'a' || 'b'")), None),
        (workflow("issues", echo("github.event.issue.number")), None),
        (workflow("issues", [f"name: {TITLE}\n      # run: echo {TITLE}"]), None),
        (f"on: 1\njobs: {{a: {{steps: [1, [], {{run: [], with: 2}}]}}, b: 3}} # {TITLE}", None),
    ),
    *cases(
        "untrusted-checkout",
        (workflow("{pull_request_target: {}}", [HEAD, "run: make test"]), CRITICAL),
        (workflow("pull_request_target", ["run: gh pr checkout $N", "uses: ./.github/build"]), CRITICAL),
        (workflow("pull_request_target", [HEAD, "run: git diff --stat"]), MAJOR),
        (workflow("pull_request_target", [HEAD, "run: make"], "    environment: review\n"), MAJOR),
        (workflow("pull_request_target", ["uses: actions/checkout@v4", "run: make"]), None),
    ),
]


@pytest.mark.parametrize(("rule", "text", "severity"), WORKFLOWS)
def test_workflows(changes, rule, text, severity):
    assert found(changes, ".github/workflows/a.yml", text) == ([(rule, severity)] if severity else [])


def test_a_workflow_finding_is_on_the_line_of_the_script(changes):
    text = workflow("issues", [f"name: {TITLE}", *echo("github.event.issue.title")])
    (finding,) = changes.check("security", {}, {".github/workflows/a.yml": text}).findings
    assert finding.line == 8 and finding.evidence == f"echo {TITLE}"


def test_a_broken_workflow_is_not_passed_in_silence(changes):
    (gap,) = changes.check("security", {}, {".github/workflows/a.yml": f"on: [\njobs: {TITLE}"}).unaudited
    assert "YAML" in gap.reason


FLASK = '@app.route("/orders")\n@login_required\ndef orders():\n    return render_orders()\n'
VIEW = "@login_required\ndef orders(request): ...\n"
ADMIN = FLASK.replace("def ", "@admin_required\ndef ")
DRF = "class Orders(APIView):\n    permission_classes = [IsAuthenticated]\n    def get(self, request): ...\n"
EXPRESS = "router.get('/orders', requireAuth, listOrders)\n"
NEST = "@Controller('o')\n@UseGuards(JwtAuthGuard)\nexport class Orders {\n  @Get()\n  list() {}\n}\n"
SPRING = 'class Orders {\n  @PreAuthorize("hasRole(\'A\')")\n  @GetMapping("/o")\n  List list() { return all; }\n}\n'
RAILS = "class OrdersController < ApplicationController\n  before_action :authenticate_user!\n  def index; end\nend\n"
GUARDS = [
    ("a.py", FLASK, "@login_required\n", "", CRITICAL),
    ("a.py", FLASK, "@login_required", "# @login_required", CRITICAL),
    ("a.py", FLASK, "@login_required\ndef orders", "def list_orders", CRITICAL),
    ("a.py", FLASK, "login_required", "cache.cached(60)", CRITICAL),
    ("a.py", FLASK, "login_required", "members_area", MAJOR),
    ("a.py", FLASK, "login_required", "auth.admin_required", None),
    ("a.py", FLASK, "@login_required\ndef orders():", "def orders():\n    if not g.user: abort(401)", None),
    ("a.py", FLASK, "login_required", "members_only", None),
    ("a.py", FLASK, FLASK, "", None),
    ("a.py", FLASK.replace("orders", "login"), "@login_required\n", "", MINOR),
    ("a.py", FLASK, "@login_required\ndef orders():", f"def orders():\n    f({', '.join(ascii_letters)})", MAJOR),
    ("a.py", VIEW, "def orders", "def edit(request): return orders(request)\ndef orders", None),
    ("a.py", VIEW, VIEW, VIEW.replace("orders", "show") + "def orders(request): return show(request)\n", None),
    ("a.py", ADMIN, "@admin_required\n", "", MAJOR),
    ("a.py", ADMIN, "@login_required\n", "", None),
    ("a.py", "@requires_auth\ndef fetch(self): ...\n# request\n", "@requires_auth\n", "", None),
    ("a.py", VIEW, "@login_required\n", "", CRITICAL),
    ("a.py", "class Orders(LoginRequiredMixin, ListView): ...\n", "LoginRequiredMixin, ", "", CRITICAL),
    ("a.py", DRF, "IsAuthenticated", "", CRITICAL),
    ("a.py", DRF, "IsAuthenticated", "AllowAny", MAJOR),
    ("a.py", "urls = [path('o/', login_required(views.orders))]\n", "login_required", "", CRITICAL),
    ("a.py", '@r.get("/o")\ndef o(u=Depends(get_current_user)): ...\n', "u=Depends(get_current_user)", "", CRITICAL),
    ("a.js", EXPRESS, "requireAuth, ", "", CRITICAL),
    ("a.js", EXPRESS, "requireAuth", "passport.authenticate('jwt')", None),
    ("a.js", EXPRESS, EXPRESS, "router.use(requireAuth)\nrouter.get('/orders', listOrders)\n", None),
    ("a.js", "app.use(auth)\napp.get('/orders', list)\n", "app.use(auth)\n", "", CRITICAL),
    ("a.js", "app.use('/admin', auth, adminRouter)\n", "auth, ", "", CRITICAL),
    ("a.js", "app.route('/o').get(list).post(auth, add)\n", "auth, ", "", CRITICAL),
    ("a.js", "app.post('/o', authLimiter, add)\n", "authLimiter, ", "", None),
    ("a.js", "api.post('/o', authData, config)\n", "authData, ", "", None),
    ("route.ts", "export const GET = withAuth(async () => list())\n", "withAuth", "", CRITICAL),
    ("a.ts", NEST, "@UseGuards(JwtAuthGuard)\n", "", CRITICAL),
    ("a.go", GO.format("f()", 'mux.Handle("/o", requireAuth(list))'), "requireAuth", "", CRITICAL),
    ("a.go", GO.format("f()", 'g := r.Group("/a")\ng.Use(Auth())\ng.GET("/o", list)'), "g.Use(Auth())", "", CRITICAL),
    ("a.go", GO.format("f()", 'r.With(auth).Get("/o", list)'), ".With(auth)", "", CRITICAL),
    ("A.java", SPRING, "@PreAuthorize(\"hasRole('A')\")", "", CRITICAL),
    ("A.java", JAVA.format("f()", 'a.requestMatchers("/o").authenticated();'), "authenticated", "permitAll", MAJOR),
    ("a.rb", RAILS, "  before_action :authenticate_user!\n", "", CRITICAL),
    (
        "a.rb",
        RAILS.replace("!\n", "!; skip_before_action :admin\n"),
        "before_action :authenticate_user!; skip_",
        "#",
        None,
    ),
    ("a.rb", RAILS, "user!", "user!, only: [:index]", None),
    ("a.rb", RAILS, "user!", "user!, except: %i[index]", MAJOR),
    ("a.rs", '#[get("/o")]\nasync fn list(user: AuthUser) {}\n', "user: AuthUser", "", CRITICAL),
    ("a.rs", 'fn f() { R::new().route("/o", get(o)).layer(from_fn(auth)) }', ".layer(from_fn(auth))", "", CRITICAL),
]


@pytest.mark.parametrize(("path", "before", "old", "new", "severity"), GUARDS, ids=range(len(GUARDS)))
def test_guards(changes, path, before, old, new, severity):
    assert old in before
    assert found(changes, path, before.replace(old, new), before) == ([("auth-removed", severity)] if severity else [])


def test_a_route_that_moves_to_another_file_keeps_its_history(changes):
    rest = "x = 1\n" * 20
    moved = {"a.py": rest, "b.py": FLASK.replace("@login_required\n", "")}
    (finding,) = changes.check("security", {"a.py": FLASK + rest}, moved).findings
    assert (finding.path, finding.line, finding.severity) == ("b.py", 2, CRITICAL)
    assert "`orders` lost `login_required`" in finding.message


def test_a_guard_in_a_central_place(changes):
    bare, central = EXPRESS.replace("requireAuth, ", ""), "app.use('/api', requireAuth, router)\n"
    assert changes.check("security", {"a.js": EXPRESS}, {"a.js": bare, "app.js": central}).findings == ()
    (finding,) = changes.check("security", {"a.js": EXPRESS, "app.js": central}, {"a.js": bare}).findings
    assert finding.severity is MAJOR


@pytest.mark.parametrize(
    "text", ["x = " + "[\n" * 500 + OFF + "]\n" * 500, OFF * 300, OFF + "#\n" * 1_000_000], ids=["deep", "many", "long"]
)
def test_past_a_limit_it_says_so(changes, text):
    assert [gap.subject for gap in changes.check("security", {}, {"a.py": text}).unaudited] == ["a.py"]
