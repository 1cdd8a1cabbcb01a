"""Java's sources, sinks and sanitisers: servlets, Spring and JAX-RS. Types go by their simple names."""

import posixpath
import re
from collections.abc import Iterator

from aria_hooks.repo.snapshot import Snapshot

from ...engine import effects, sinks, texts
from ...engine.containers import joined
from ...engine.databases import sql_text
from ...engine.effects import BASE64, HTML, URL_PART, alias, decodes, encodes, passes, source, using, when
from ...engine.expressions import SCALAR_TYPES, request_model
from ...engine.language import Effect, Entry, Language, Names
from ...engine.lowering import text_of
from ...engine.machine import Call, Machine
from ...engine.marks import DOUBT, HARMLESS, RESOLVED, URL_KINDS
from ...engine.sinks import html, sink
from ...engine.tree import Definition, Node, Parameter, last_name
from ...engine.values import UNKNOWN, Value
from .syntax import Java

_INPUTS = frozenset(
    {"RequestParam", "PathVariable", "RequestHeader", "CookieValue", "RequestBody", "ModelAttribute"}
    | {"QueryParam", "PathParam", "FormParam", "HeaderParam", "CookieParam"}
)
_HARDENED_XML = ("disallow-doctype-decl", "external-general-entities", "ACCESS_EXTERNAL_DTD", "SUPPORT_DTD")


def _locate(snapshot: Snapshot, importer: str, module: str, member: str) -> Iterator[str]:
    """A class is in the importer's own package, or where an import says."""
    if module or not member[:1].isupper():
        return
    folder = posixpath.dirname(importer)
    yield posixpath.join(folder, f"{member}.java")
    if imported := re.search(rf"\nimport ([\w.]+\.{re.escape(member)});", snapshot.text(importer) or ""):
        steps = folder.split("/")
        yield from (posixpath.join(*steps[:at], imported[1].replace(".", "/") + ".java") for at in range(len(steps)))


def _entry(machine: Machine, definition: Definition, node: Node) -> Entry:
    return Entry([_argument(machine, parameter) for parameter in definition.parameters[bool(definition.binds) :]])


def _argument(machine: Machine, parameter: Parameter) -> Value:
    annotations, type_ = {last_name(one) for one in parameter.decorators}, last_name(parameter.type)
    if not annotations & _INPUTS or parameter.type is None or parameter.target.at is None:
        return UNKNOWN
    spelling = text_of(parameter.target.at, "type")
    if type_ in SCALAR_TYPES or re.sub(r"^(?:List|Set|Optional)<|>$|\[\]$", "", spelling) in SCALAR_TYPES:
        return UNKNOWN
    marks = [DOUBT] if annotations & {"Pattern", "Valid"} else []
    data = machine.source(parameter.target, "parameter", parameter.target.name, marks=marks)
    is_plain = type_ in ("String", "MultipartFile") or "String" in spelling
    return data if is_plain else request_model(machine, parameter.target, data, machine.run(parameter.type))


def _parses_entities(call: Call) -> Value | None:
    """The JDK's parsers resolve entities unless told otherwise, so the factory has to be in sight."""
    is_open = call.machine.mentions(["Factory.newInstance()"]) and not call.machine.mentions(_HARDENED_XML)
    return sink("xxe")(call) if is_open else None


_READS: dict[str, Effect] = {
    "HttpServletRequest ServletRequest": alias("request"),
    "HttpServletResponse ServletResponse": alias("response"),
}
_CALLS: dict[str, Effect] = {
    **texts.CAMEL_CASE_METHODS,
    "request.{getParameter,getParameterValues,getParameterMap,getParameterNames,getQueryString,getCookies}": source(),
    "request.{getHeader,getHeaders,getHeaderNames,getInputStream,getReader,getPart}": source(),
    "request.{getPathInfo,getRequestURI}": source(*URL_KINDS, "path", "xss"),
    "String String.valueOf": texts.to_text,
    "String.format": texts.formats(),
    "*.formatted": lambda call: texts.formats()(call._replace(arguments=[call.receiver, *call.arguments])),
    "String.join": lambda call: joined(call, call.get(0), call.get(1)),
    "Objects.equals": texts.equals,
    "*.length": texts.length,
    "*.replace": texts.replaces("self", 0, 1),
    "*.replaceAll": texts.replaces("self", 0, 1, is_pattern=True),
    "*.matches": when(lambda call: call.arguments, texts.matches(0, "self", "^$"), effects.same),
    "Pattern.compile": texts.regex,
    "Pattern.matches": texts.matches(0, 1, "^$"),
    "regex.matcher": texts.matches("self", 0, "^$"),
    "Integer.{parseInt,valueOf} Long.{parseLong,valueOf} Double.parseDouble UUID.fromString": effects.validates(
        HARMLESS
    ),
    "StringBuilder StringBuffer": texts.collection("text"),
    "ArrayList LinkedList HashSet ArrayDeque": texts.collection("list"),
    "HashMap LinkedHashMap TreeMap Properties": texts.collection("dict"),
    "List.of Set.of Arrays.asList": texts.listed,
    "StringReader InputSource ByteArrayInputStream InputStreamReader BufferedReader URL URI URI.create": passes(0),
    "Base64*.{encode,encodeToString}": encodes(BASE64),
    "Base64*.decode": decodes(BASE64),
    "URLEncoder.encode": encodes(URL_PART),
    "URLDecoder.decode": decodes(URL_PART),
    "*.{htmlEscape,escapeHtml4,escapeHtml,forHtml,encodeForHTML} Jsoup.clean": encodes(HTML),
    "File Paths.get Path.of *.resolve": effects.joins_path,
    "*.{normalize,toRealPath,getCanonicalPath,getCanonicalFile}": passes("self", marks=[RESOLVED]),
    "FilenameUtils.getName File.getName *.getFileName": effects.sanitises("path"),
    "*.{executeQuery,executeUpdate,prepareStatement,prepareCall,addBatch,createNativeQuery,createQuery}": sink("sql"),
    "*.{execute,query,queryForList,queryForObject,queryForMap,update,batchUpdate}": sql_text(0),
    "*.{queryForRowSet,queryForStream,sql}": sql_text(0),
    "Runtime*.exec": when(lambda call: call.state.box(call.get(0)), sinks.program(0), sink("command")),
    "ProcessBuilder ProcessBuilder.command": sinks.program(),
    "ScriptEngine*.eval GroovyShell.evaluate *ExpressionParser.parseExpression": sink("code"),
    "Velocity*.evaluate": sink("template", 3),
    "XPath*.{evaluate,compile}": sink("xpath"),
    "*Context.search": using("javax.naming", sink("ldap", 1)),
    "FileInputStream FileOutputStream FileReader FileWriter RandomAccessFile FileSystemResource": sink("path"),
    "Files.{readAllBytes,readString,readAllLines,write,writeString,delete,newInputStream,newOutputStream}": sink(
        "path"
    ),
    "Files.deleteIfExists *.transferTo": sink("path"),
    "Files.{copy,move}": sink("path", 1),
    "File.{delete,createNewFile,listFiles}": sink("path", "self"),
    "*.{openConnection,openStream}": sink("ssrf", "self"),
    "RestTemplate.{getForObject,getForEntity,postForObject,postForEntity,exchange} HttpGet HttpPost": sink("ssrf"),
    "HttpRequest.newBuilder HttpRequest*.uri": sink("ssrf"),
    "ObjectInputStream XMLDecoder": sink("deserialization"),
    "DocumentBuilder*.parse SAXParser*.parse XMLInputFactory*.createXMLStreamReader": _parses_entities,
    "response.getWriter": alias("response"),
    "response.{print,println,write,append}": html(),
    "response.{setContentType,setHeader,addHeader}": sinks.sets_type,
    "response.sendRedirect RedirectView": sink("redirect"),
}

LANGUAGE = Language(
    Java, Names(_CALLS), Names(_READS), Names({}), _entry, _locate, "<init>", implicit_this=True, divides_integers=True
)
