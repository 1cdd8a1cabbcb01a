"""Go's sources, sinks and sanitisers: net/http, Gin, Echo, Fiber, chi and gorilla/mux."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from aria_hooks.checks.imports.interface import folders_above
from aria_hooks.repo.snapshot import Snapshot

from ...engine import effects, sinks, texts
from ...engine.access import appended
from ...engine.containers import call_container, joined
from ...engine.databases import sql_text
from ...engine.effects import BASE64, HTML, URL_PART, alias, decodes, encodes, inert, passes, source, when
from ...engine.expressions import request_model
from ...engine.guards import absent, facts_of
from ...engine.language import Effect, Entry, Language, Names
from ...engine.machine import Call, Machine
from ...engine.marks import HARMLESS, URL_KINDS
from ...engine.sinks import html, sink
from ...engine.tree import Definition, Node
from ...engine.values import UNKNOWN, Box, Data, Link, Value, string
from .syntax import Go


def _locate(snapshot: Snapshot, importer: str, module: str, member: str) -> Iterator[str]:
    if module.startswith(("net/", "os/", "path/", "database/", "encoding/", "html/", "text/", "io/")):
        return
    for folder in _package_folders(snapshot, importer, module) if module else [posixpath.dirname(importer)]:
        for path in (posixpath.join(folder, file) for file in snapshot.listdir(folder)):
            is_source = path.endswith(".go") and not path.endswith("_test.go") and path != importer
            if is_source and (not member or member in _defined_in(snapshot.text(path) or "")):
                yield path


def _package_folders(snapshot: Snapshot, importer: str, module: str) -> list[str]:
    """A package is a folder, and an import path ends with that folder's path below `go.mod`."""
    root = next((folder for folder in folders_above(importer) if "go.mod" in snapshot.listdir(folder)), "")
    steps = module.split("/")
    return [posixpath.join(root, *steps[at:]) for at in range(1, len(steps))]


@lru_cache(maxsize=1024)
def _defined_in(text: str) -> frozenset[str]:
    return frozenset(map("".join, re.findall(r"\n(?:func (\w+)\(|(?:type|var|const) (\w+) )", text)))


def _entry(machine: Machine, definition: Definition, node: Node) -> Entry:
    return Entry([UNKNOWN] * len(definition.parameters))


def _fills(call: Call) -> Value:
    """Decodes request data into the variable that the last argument points at."""
    taints = call.state.taints(call.receiver, *call.arguments[:-1])
    data = Data(taints) if taints else source()(call) if call.name.startswith("context.") else None
    if data and call.node.kids[1:]:
        target = call.get(-1)
        if isinstance(target, Link):  # a struct of another package
            target = call.machine.program.follow(call.machine, call.node, target)
        box = call.state.box(target)
        filled = (
            request_model(call.machine, call.node, data, box.cls)
            if box and box.cls
            else effects.blurs(call._replace(arguments=[data]))
        )
        effects.rebind(call, call.node.kids[-1], filled)
    return UNKNOWN


def _append(call: Call) -> Value:
    box = call.state.box(call.get(0))
    start = box if box and box.is_sequence else Box("list", {}, None if box else call.get(0))
    return call.state.new(appended(start, list(call.arguments[1:])))


def _contains_any(call: Call) -> Value:
    return Data(if_false=absent(call.get(0).taints, string(call.get(1)) or ""))


def _starts_with_context(call: Call) -> bool:
    """As pgx's calls do."""
    return "context" in call.get(0).name.lower()


def _print(call: Call) -> Value:
    shifted = call._replace(receiver=call.get(0), arguments=call.arguments[1:])
    text = texts.formats()(shifted) if call.method == "Fprintf" else call.state.concat(shifted.arguments)
    return _write(shifted._replace(arguments=[text or UNKNOWN]))


def _write(call: Call) -> Value:
    """net/http guesses the content type from how the body starts."""
    if box := call.state.box(call.receiver):
        return call_container(call._replace(name="write"), box) or UNKNOWN
    starts_as_html = call.state.as_text(call.get(0)).text.lstrip().startswith(("<", UNKNOWN.text))
    if call.receiver.name == "response" and (starts_as_html or call.machine.sends_html):
        html()(call)
    return UNKNOWN


_CONTEXT_INPUTS = "Query,DefaultQuery,PostForm,DefaultPostForm,Param,Params,QueryParam,FormValue,GetHeader,Cookie"
_READS: dict[str, Effect] = {
    "http.Request context.Request": alias("request"),
    "http.ResponseWriter context.Writer": alias("response"),
    "gin.Context echo.Context fiber.Ctx": alias("context"),
    "request.{Form,PostForm,Header,Body} request.URL.RawQuery": source(),
    "request.URL.Path request.RequestURI": source(*URL_KINDS, "path"),
}
_CALLS: dict[str, Effect] = {
    "request.{FormValue,PostFormValue,PathValue,Cookie,UserAgent} request.URL.Query": source(),
    f"context.{{{_CONTEXT_INPUTS}}}": source(),
    "mux.Vars": source(),
    "chi.URLParam": lambda call: source()(call._replace(arguments=call.arguments[1:])),
    "context.Request": alias("request"),
    "json.NewDecoder io.ReadAll ioutil.ReadAll url.{Parse,ParseRequestURI} string": passes(0),
    "json.Unmarshal json.NewDecoder.Decode context.{Bind,BindJSON,ShouldBind,ShouldBindJSON,BodyParser}": _fills,
    "*.Get": texts.keyed,
    "append": _append,
    "len": texts.length,
    "panic os.Exit log.{Fatal,Fatalf}": effects.stops,
    "log.* fmt.{Print,Printf,Println,Errorf} http.Error strconv.{Itoa,FormatInt}": inert,
    "strconv.{Atoi,ParseInt,ParseUint,ParseFloat,ParseBool} uuid.Parse net.ParseIP": lambda call: Data(
        if_true=facts_of(call.get(0).taints, HARMLESS)
    ),
    "time.Parse": effects.proves(HARMLESS, 1),
    "fmt.Sprintf": texts.formats(),
    "fmt.{Sprint,Sprintln}": lambda call: call.state.concat(call.arguments),
    "strings.{ToLower,ToUpper,TrimSpace,Trim,TrimPrefix,TrimSuffix,TrimLeft,TrimRight,Fields,NewReader}": passes(0),
    "strings.{Split,SplitN}": texts.splits(0, 1),
    "strings.Join": lambda call: joined(call, call.get(1), call.get(0)),
    "strings.{Replace,ReplaceAll}": texts.replaces(0, 1, 2),
    "strings.Contains slices.Contains": texts.has(0, 1),
    "strings.ContainsAny": _contains_any,
    "strings.EqualFold": texts.equals,
    "strings.HasPrefix": texts.starts_with(0, 1),
    "strings.HasSuffix": texts.ends_with(0, 1),
    "regexp.{MustCompile,Compile}": texts.regex,
    "regex.MatchString": texts.matches("self", 0),
    "regexp.MatchString": texts.matches(0, 1),
    "regex.ReplaceAllString": texts.replaces(0, "self", 1),
    "*.EncodeToString": encodes(BASE64),
    "*.DecodeString": decodes(BASE64),
    "url.{QueryEscape,PathEscape}": encodes(URL_PART),
    "url.{QueryUnescape,PathUnescape}": decodes(URL_PART),
    "html.EscapeString template.HTMLEscapeString": encodes(HTML),
    "ldap.EscapeFilter": effects.sanitises("ldap"),
    "filepath.Base path.Base": effects.sanitises("path"),
    "filepath.{Join,Clean,Abs} path.{Join,Clean}": effects.cleans,
    "filepath.IsLocal": effects.proves(["path"]),
    "*.{Query,QueryRow,Exec}": when(_starts_with_context, sql_text(1), sql_text(0)),
    "*.{Prepare,Queryx,QueryRowx,MustExec,Raw,Where,Order}": sql_text(0),
    "*.{Or,Not,Group,Having,Joins}": when(lambda call: "gorm" in call.name, sql_text(0)),
    "*.{QueryContext,QueryRowContext,ExecContext,PrepareContext}": sql_text(1),
    "sqlx.DB.{Get,Select} sqlx.Tx.{Get,Select}": sql_text(1),
    "sqlx*.{GetContext,SelectContext}": sql_text(2),
    "exec.Command": sinks.program(),
    "exec.CommandContext": lambda call: sinks.program()(call._replace(arguments=call.arguments[1:])),
    "template.New*.Parse": sink("template"),
    "xmlquery.{Find,FindOne,Query,QueryAll} htmlquery.{Find,FindOne}": sink("xpath", 1),
    "ldap.NewSearchRequest": sink("ldap", 6),
    "os.{Open,OpenFile,Create,ReadFile,WriteFile,Remove,RemoveAll,ReadDir} ioutil.{ReadFile,WriteFile}": sink("path"),
    "os.{Mkdir,MkdirAll} context.{File,SendFile}": sink("path"),
    "os.Rename": sinks.sink_all("path", 0, 1),
    "http.ServeFile": sink("path", 2),
    "http.{Get,Post,Head,PostForm} http.Client.{Get,Post} http.DefaultClient.{Get,Post}": sink("ssrf"),
    "http.NewRequest": sink("ssrf", 1),
    "http.NewRequestWithContext": sink("ssrf", 2),
    "fmt.{Fprintf,Fprint,Fprintln} io.WriteString": _print,
    "response.Write": _write,
    "response.Header.{Set,Add}": sinks.sets_type,
    "template.HTML": sink("xss"),
    "context.HTML": when(lambda call: len(call.arguments) == 2, html(1)),
    "http.Redirect": sink("redirect", 2),
    "context.Redirect": sinks.sink_all("redirect", 0, 1),
}

LANGUAGE = Language(Go, Names(_CALLS), Names(_READS), Names({}), _entry, _locate, divides_integers=True)
