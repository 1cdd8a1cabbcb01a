"""JavaScript's sources, sinks and sanitisers: Express, Koa, Fastify, Hono, Nest, Next.js and the browser."""

import posixpath
from collections.abc import Iterator

from aria_hooks.repo.snapshot import Snapshot

from ...engine import effects, sinks, texts
from ...engine.access import extended, part_of
from ...engine.containers import call_container
from ...engine.databases import sql_text
from ...engine.effects import BASE64, HTML, URL_PART, decodes, encodes, inert, passes, source, using, when
from ...engine.expressions import SCALAR_TYPES, request_model
from ...engine.guards import facts_of
from ...engine.language import Effect, Entry, Language, Names
from ...engine.machine import Call, Machine
from ...engine.marks import DOUBT, HARMLESS, ROOTED, STRUCTURED, TEXT_KINDS, URL_KINDS
from ...engine.sinks import html, sink
from ...engine.tree import Definition, Node, Parameter, last_name, literals
from ...engine.values import NONE, UNKNOWN, Data, Function, Taint, Value, join, negation, retaint, string
from .syntax import JavaScript

_SUFFIXES = ("", ".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", "/index.js", "/index.ts")
_VERBS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE"})
_RESPONSES = frozenset({"res", "resp", "response", "reply"})
# These check a request before its handler runs.
_VALIDATORS = ("express-validator", "celebrate", "schema:", "zValidator", "validateRequest", "validate(")
_FILE_CALLS = "readFile writeFile appendFile unlink rm rmdir readdir mkdir open"
_FILES = "{" + ",".join(f"{call},{call}Sync" for call in _FILE_CALLS.split()) + ",createReadStream,createWriteStream}"
_COPIES = "{cp,cpSync,copyFile,copyFileSync,rename,renameSync}"


def _locate(snapshot: Snapshot, importer: str, module: str, member: str) -> Iterator[str]:
    if module.startswith("."):
        stems = [posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))]
    elif module.startswith(("@/", "~/")):
        stems = [importer.rpartition("src/")[0] + "src/" + module[2:], module[2:]]
    else:
        return
    yield from (stem.removesuffix(".js") + suffix for stem in stems for suffix in _SUFFIXES)


def _entry(machine: Machine, definition: Definition, node: Node) -> Entry:
    parameters = definition.parameters[bool(definition.binds) :]
    has_response = any(parameter.target.name in _RESPONSES for parameter in parameters)
    return Entry([_argument(machine, one, has_response or definition.name in _VERBS) for one in parameters])


def _argument(machine: Machine, parameter: Parameter, is_handler: bool) -> Value:
    title, type_ = parameter.target.name, last_name(parameter.type)
    for decorator in parameter.decorators:
        if last_name(decorator) in ("Query", "Param", "Body", "Headers") and machine.mentions(["@nestjs"]):
            if type_ in SCALAR_TYPES or "Pipe" in decorator.text:
                return UNKNOWN
            data = machine.source(parameter.target, last_name(decorator), *literals(decorator)[:1])
            is_plain = parameter.type is None or type_ in ("string", "any")
            return (
                data if is_plain else request_model(machine, decorator, data, machine.run(parameter.type or decorator))
            )
    is_request = is_handler and (title == "request" or parameter.target.kind == "dict")
    if title == "req" or is_request or type_ in ("NextRequest", "NextApiRequest", "FastifyRequest"):
        return Data(name="request")
    if title in _RESPONSES:
        return Data(name="reply" if title == "reply" else "response")
    is_context = (title == "ctx" and machine.mentions(["koa"])) or (title == "c" and machine.mentions(["hono"]))
    return Data(name="context") if is_context else UNKNOWN


def _input(*marks: str) -> Effect:
    return when(lambda call: call.machine.mentions(_VALIDATORS), source(DOUBT, *marks), source(*marks))


def _spawn(call: Call) -> Value | None:
    return (sinks.sink_all("command", 0, 1) if effects.is_on(call.option("shell")) else sinks.program(0, 1))(call)


def _fetch(call: Call) -> Value | None:
    """In a browser it is the visitor's own request."""
    url = call.option("url") if call.state.box(call.get(0)) else call.get(0)
    taints = [taint for taint in url.taints if "location" not in taint.origin[0]]
    return sink("ssrf")(call._replace(arguments=[Data(taints)]))


def _url(call: Call) -> Value:
    """A URL's query is as the visitor sent it, though its host is not theirs to choose."""
    if call.get(0).name in ("request.url", "request.originalUrl"):
        return Data(name="request.nextUrl")
    return call.result(call.state.taints(call.get(0)))


def _url_path(call: Call) -> Value:
    return retaint(part_of(call.state, call.receiver, "pathname"), lambda taint: taint._replace(before="/"))


def _assign(call: Call) -> Value:
    box = call.state.box(call.get(0))
    for value in call.arguments[1:]:
        box = box and extended(call.state, box, value)
    return call.state.new(box) if box else Data(call.state.taints(*call.arguments))


def _to_string(call: Call) -> Value | None:
    return (encodes(BASE64) if string(call.get(0)) in ("base64", "hex", "base64url") else texts.to_text)(
        call._replace(arguments=[call.receiver])
    )


def _sql(call: Call) -> Value | None:
    text = join([call.option("text"), call.option("sql")]) if call.state.box(call.get(0)) else call.get(0)
    return sql_text(0)(call._replace(arguments=[text]))


def _calls_with_this(call: Call) -> Value:
    return call.machine.program.apply(call._replace(receiver=NONE, arguments=call.arguments[1:]), call.receiver)


def _condition(call: Call) -> Value | None:
    """TypeORM's query builder takes a condition as SQL."""
    built = [taint for taint in call.get(0).taints if taint.before and "QueryBuilder" in call.name]
    return sink("sql")(call._replace(arguments=[Data(built)])) if built else None


def _is_number(call: Call) -> Value:
    """Of the text itself, or of `Number(text)`, which unlike `parseInt` reads all of it."""
    value = call.get(0)
    return Data(if_true=value.if_true if value.name == "Number" else facts_of(call.state.taints(value), HARMLESS))


def _contents(call: Call) -> Value | None:
    """`Object.keys` and its like. The keys of an object that the program made are its own."""
    box = call.state.box(call.get(0))
    known = box and box.kind == "dict" and call_container(call._replace(receiver=call.get(0), arguments=()), box)
    return known or passes(0, marks=[STRUCTURED])(call)


def _resolve(call: Call) -> Value:
    """An absolute piece replaces the folder before it."""

    def bare(taint: Taint) -> Taint:
        return taint if taint.before.strip("/") else taint._replace(marks=taint.marks - {ROOTED})

    return effects.resolves(call._replace(arguments=[retaint(piece, bare) for piece in call.arguments]))


_READS: dict[str, Effect] = {
    "request.{query,body,params,cookies,headers,files,file,payload} context.{query,params,headers}": _input(STRUCTURED),
    "request.nextUrl.searchParams": _input(STRUCTURED),
    "request.{url,originalUrl,path} context.{url,path}": source(*URL_KINDS, "xss"),
    "context.{request,req}": effects.alias("request"),
    "location.{hash,search} window.location.{hash,search} document.location.{hash,search}": source(),
    "*.{length,size}": when(lambda call: call.receiver.taints, inert),
    # Upload middleware chooses these itself.
    "request.file*.{path,filename,destination,tempFilePath}": inert,
    # Multer drops the folders of an upload's name.
    "request.file*.originalname": when(
        lambda call: not call.machine.mentions(["preservePath"]), effects.takes_part("self", marks=["path"])
    ),
    "URL.pathname": _url_path,
}

_CALLS: dict[str, Effect] = {
    "*.get": _sql,  # ahead of a map's `get`, which takes every call
    **texts.CAMEL_CASE_METHODS,
    "request.{get,header,param,query,text} context.get": _input(),
    "request.{json,formData,parseBody}": _input(STRUCTURED),
    "String": texts.to_text,
    "*.toString": _to_string,
    "Number": lambda call: Data(name="Number", if_true=facts_of(call.get(0).taints, HARMLESS)),
    "parseInt parseFloat Boolean BigInt Date Math.* Number.{parseInt,parseFloat} Array.isArray": inert,
    "isFinite Number.{isInteger,isSafeInteger,isFinite}": _is_number,
    "isNaN": lambda call: negation(_is_number(call)),
    "Number.isNaN": when(lambda call: call.get(0).name == "Number", lambda call: negation(_is_number(call)), inert),
    "validator.{isInt,isUUID,isAlphanumeric,isNumeric}": effects.proves(HARMLESS),
    "validator.isIP net.{isIP,isIPv4,isIPv6}": effects.proves(TEXT_KINDS),
    "RegExp": texts.regex,
    "regex*.{test,exec}": texts.matches("self", 0),
    "*.match": texts.matches(0, "self"),
    "*.replace": when(lambda call: len(call.arguments) == 2, texts.replaces("self", 0, 1, is_global=False)),
    "*.replaceAll": texts.replaces("self", 0, 1),
    "*.call": when(lambda call: isinstance(call.receiver, Function), _calls_with_this),
    "*.then": texts.calls_back,
    "Map": texts.collection("dict"),
    "Set Array.from": texts.collection("list"),
    "Object.assign": _assign,
    "Object.freeze Promise.resolve": effects.same,
    "util.promisify": effects.same,
    "util.format": texts.formats(),
    "JSON.stringify": lambda call: call.state.concat([Data(call.state.taints(call.get(0)))]),
    "Object.{keys,values,entries}": _contents,
    "JSON.parse URLSearchParams querystring.parse qs.parse": passes(0, marks=[STRUCTURED]),
    "URL url.{URL,parse}": _url,
    "btoa": encodes(BASE64),
    "atob Buffer.from": decodes(BASE64),
    "encodeURIComponent querystring.{escape,stringify}": encodes(URL_PART),
    "encodeURI escape-html he.{encode,escape} lodash.escape validator.escape": encodes(HTML),
    "decodeURIComponent decodeURI unescape": decodes(URL_PART, HTML),
    "xss sanitize-html dompurify.sanitize DOMPurify.sanitize": effects.sanitises("xss"),
    "mysql*.{escape,escapeId,format} sqlstring.* pg-format": effects.sanitises("sql"),
    "path.basename": effects.sanitises("path"),
    "path.{join,normalize}": effects.cleans,
    "path.{resolve,relative}": _resolve,
    "path.{dirname,parse}": effects.takes_part(0),
    "path.extname": effects.takes_part(0, marks=["path"]),
    "path.isAbsolute fs*.{existsSync,statSync,stat,access}": inert,
    "*.{query,execute,all,run,prepare,exec,any,one,many,none,oneOrNone,manyOrNone,each,unsafe}": _sql,
    "*.{where,andWhere,orWhere,having}": _condition,
    "*.{$queryRawUnsafe,$executeRawUnsafe,whereRaw,orderByRaw,havingRaw,joinRaw} knex*.raw *knex.raw": sink("sql"),
    "*db.raw sequelize*.literal *Prisma.raw drizzle-orm.sql.raw": sink("sql"),
    "child_process.{exec,execSync} shelljs.exec execa.{command,execaCommand}": sink("command"),
    "child_process.{spawn,spawnSync,execFile,execFileSync}": _spawn,
    "eval vm.{runInNewContext,runInThisContext,runInContext,Script,compileFunction}": sink("code"),
    "Function": sink("code", -1),
    "ejs.{render,compile} pug.{render,compile} handlebars.compile nunjucks.renderString lodash.template": sink(
        "template"
    ),
    "xpath.{select,select1,evaluate,parse}": sink("xpath"),
    "*.search": using("ldap", lambda call: sink("ldap")(call._replace(arguments=[call.option("filter")]))),
    f"fs.{_FILES} fs.promises.{_FILES} fs-extra.{_FILES}": sink("path"),
    f"fs.{_COPIES} fs.promises.{_COPIES} fs-extra.{_COPIES}": sinks.sink_all("path", 0, 1),
    "response.{sendFile,download}": when(
        lambda call: call.option("root") is NONE and not isinstance(call.get(1), Data), sink("path")
    ),
    "fetch node-fetch got axios axios.{get,post,put,patch,delete,head,request} got.{get,post}": _fetch,
    "http.{get,request} https.{get,request} superagent.{get,post} request-client request-client.get": _fetch,
    "node-serialize.unserialize funcster.deepDeserialize": sink("deserialization"),
    "libxmljs*.{parseXml,parseXmlString}": when(lambda call: effects.is_on(call.option("noent")), sink("xxe")),
    # Express sends a buffer as plain bytes.
    "response.send": when(
        lambda call: call.machine.sends_html or not call.get(0).name.endswith(("Buffer.from", ".buffer")), html(), inert
    ),
    "response.{write,end} context.html": html(),
    "response.attachment": sinks.attaches,
    "reply.send": when(lambda call: call.machine.sends_html, html()),
    "Response next.server.NextResponse": when(
        lambda call: sinks.media_type(call, call.arguments[1:]), html(), effects.clean
    ),
    "response.{status,cookie} reply.{code,status}": lambda call: call.receiver,
    "response.{type,contentType,set,header,setHeader,writeHead} reply.{type,header}": sinks.sets_type,
    "document.{write,writeln}": sink("xss"),
    "*.insertAdjacentHTML": sink("xss", 1),
    "dangerouslySetInnerHTML": lambda call: sink("xss")(call._replace(arguments=[call.option("__html")])),
    "response.redirect": sink("redirect", -1),
    "reply.redirect context.redirect Response.redirect next*.redirect": sink("redirect"),
}

_WRITES: dict[str, Effect] = {
    "*.{innerhtml,outerhtml}": sink("xss"),
    "location.href window.location window.location.href": when(
        lambda call: all(len(taint.origin) > 1 for taint in call.get(0).taints), sink("redirect")
    ),
    "context.body": when(lambda call: call.state.as_text(call.get(0)).text.lstrip().startswith("<"), html()),
    "context.type": sinks.sets_type,
}

LANGUAGE = Language(JavaScript, Names(_CALLS), Names(_READS), Names(_WRITES), _entry, _locate, "constructor")
