"""Python's sources and sinks."""

from ...engine import effects, sinks
from ...engine.access import parts
from ...engine.containers import joined
from ...engine.databases import sql_text
from ...engine.effects import alias, is_on, source, using, when
from ...engine.language import Effect, Language, Names
from ...engine.machine import Call
from ...engine.marks import DOUBT, STRUCTURED, URL_KINDS
from ...engine.sinks import html, sink, sink_all
from ...engine.values import NONE, Const, Data, Taint, Value, constants, string, truth
from . import folding, forms, handlers, holders, library
from .syntax import Python

_OPEN_PARSER = "xml.parser-with-entities"
_QUERIES = "execute,executemany,execute_query,query,sql,raw,fetch,fetchrow,fetchval,fetch_all,fetch_one"
_HTTP_VERBS = "{get,post,put,patch,delete,head,options}"


def _subprocess(call: Call) -> Value | None:
    if not is_on(call.get("shell")):
        return sinks.program(0, "args")(call)
    box = call.state.box(command := call.get(0, "args"))
    # With a shell, the rest of a list are the shell's own arguments on POSIX and part of the command on Windows.
    return sink("command")(call._replace(arguments=[call.state.concat(box.contents) if box else command]))


def _is_unsafe_yaml(call: Call) -> bool:
    loader = call.get(1, "Loader")
    return loader is NONE or loader.name.rpartition(".")[2] in ("Loader", "UnsafeLoader", "CLoader", "CUnsafeLoader")


def _set_feature(call: Call) -> Value:
    feature = call.get(0).name + (string(call.get(0)) or "")
    if "external_ges" in feature or "external-general" in feature:
        parser = Data(name=_OPEN_PARSER if is_on(call.get(1)) else "xml.sax.make_parser")
        effects.rebind(call, call.node.kids[0].kids[0] if call.node.kids[0].kids else call.node, parser)
    return NONE


def _lxml_parser(call: Call) -> Value:
    entities = call.get("resolve_entities")
    is_open = truth(entities) and not string(entities)
    is_remote = entities is NONE and call.get("no_network") is not NONE and truth(call.get("no_network")) is False
    return Data(name=_OPEN_PARSER if is_open or is_remote else call.name)


def _ldap_search(call: Call) -> Value | None:
    """ldap3 takes the filter second and python-ldap third. Other libraries have a `search` too."""
    text = call.get("search_filter", "filterstr", 1 if call.get(1).taints else 2)
    is_filter = any(taint.before.startswith("(") and "=" in taint.before for taint in text.taints)
    is_ldap = is_filter or "ldap" in call.name.lower() or "search_filter" in call.keywords
    return sink("ldap")(call._replace(arguments=[text])) if is_ldap else None


def _is_path(call: Call) -> bool:
    return call.receiver.name.startswith("pathlib.") or call.receiver.name.endswith((".resolve", ".joinpath"))


def _is_upload(taint: Taint) -> bool:
    return taint.origin[0].endswith((".files", ".FILES")) or taint.origin[-1] in ("file", "stream")


def _upload_name(call: Call) -> Value | None:
    """Django keeps only the last part of the name that the browser sent."""
    taints = call.receiver.taints
    if call.method == "name" and taints and all(taint.origin[0].endswith(".FILES") for taint in taints):
        return Data([taint.marked(["path"]) for taint in parts(call.state, taints, "name")], name=call.name)
    return None


def _markup(call: Call) -> Value | None:
    """`Markup(text).striptags()` gives plain text again."""
    around = call.node.at and call.node.at.parent()
    if around and around.kind() == "attribute" and around.text().endswith((".striptags", ".unescape")):
        return effects.passes(0)(call)
    return sink("xss")(call)


def _file_or_path(call: Call) -> Value | None:
    """These also take an open file, and an upload is one."""
    given = call.get(0, "file", "filename", "name", "fp", "path", "path_or_file")
    names = [
        taint
        for taint in given.taints
        if taint.before or taint.origin[-1] in ("filename", "name") or not _is_open_file(taint)
    ]
    return sink("path")(call._replace(arguments=[Data(names)]))


def _is_open_file(taint: Taint) -> bool:
    is_parameter = len(taint.origin) == 2 and taint.origin[0] != "route"  # as in `request.args["file"]`
    is_body = taint.origin[0].endswith((".files", ".FILES", "request.data", ".stream", ".body", ".get_data"))
    return is_body or (_is_upload(taint) and not is_parameter and len(taint.origin) > 2)


def _xml(call: Call) -> Value | None:
    if any(value.name == _OPEN_PARSER for value in call.inputs):
        return sink("xxe", 0, "text", "string")(call)
    if not call.name.startswith(("xml.", "lxml.", "defusedxml.")):
        return None
    return _file_or_path(call) if call.method == "parse" else effects.passes(0, name="element")(call)


def _find(call: Call) -> Value | None:
    if call.machine.mentions(["etree"]) and any("[" in taint.before for taint in call.get(0).taints):
        return sink("xpath")(call)
    return effects.takes_part("self")(call) if call.receiver.name.startswith("element") else None


def _response(call: Call) -> Value | None:
    """A response's class sends each item of a list or generator."""
    box = call.state.box(body := call.get(0, "response", "content", "body"))
    if box and box.kind == "list":
        call = call._replace(arguments=[joined(call, Const(""), body), *call.arguments[1:]])
    return html(0, "response", "content", "body")(call)


def _request_path(call: Call) -> Value | None:
    return call.result() if call.machine.has_fixed_path else source(*URL_KINDS, "path")(call)


def _environ(call: Call) -> Value | None:
    """WSGI's dict, and Django's, also hold the server's own settings."""
    key = string(call.get(0)) or call.method
    is_sent = key.startswith(("HTTP_", "QUERY_STRING", "PATH_INFO", "input", "wsgi.input")) and key != "HTTP_HOST"
    marks = ["redirect"] if key == "HTTP_REFERER" else []
    return call.machine.source(call.node, "request.environ", key, marks=marks) if is_sent else None


_MAPS = "args,form,values,files,cookies,headers,json,query,forms,params,query_params,path_params,match_info,matchdict"
_READS: dict[str, Effect] = {
    **folding.READS,
    **forms.READS,
    **holders.READS,
    "flask.request quart.request bottle.request flask.globals.request request": alias("request"),
    "*.self.request": using(handlers.FRAMEWORKS, alias("request")),
    f"request.{{{_MAPS},view_args,media,json_body,arguments,query_arguments,body_arguments}}": source(STRUCTURED),
    "*request.{GET,POST,COOKIES,FILES} ?request.{args,form,query_params,cookies,values}": source(STRUCTURED),
    "request.{data,body,query_string,stream,user_agent,authorization,content_type}": source(),
    "request.referrer": source("redirect"),
    "request.{url,full_path}": source(*URL_KINDS, "path"),
    "request.{path,path_info,base_url}": _request_path,
    "request.rel_url": alias("request"),
    "request.{META,environ} ?request.META": alias("environ"),
    "environ.*": _environ,
    "http.server.*.self.{path,headers,rfile}": source(),
    "*View.self.kwargs": handlers.url_variables,
    "*.{name,stem,suffix}": when(_is_path, effects.passes("self", marks=["path"]), _upload_name),
    "*.size": when(lambda call: any(map(_is_upload, call.receiver.taints)), effects.inert),
    "*.parts": when(_is_path, effects.passes("self", marks=[STRUCTURED])),
    "*.parent": when(
        _is_path, lambda call: Data(parts(call.state, call.receiver.taints, "parent"), name="pathlib.Path")
    ),
}

_CALLS: dict[str, Effect] = {
    "*.{findall,findtext,iterfind,find}": _find,  # ahead of the `find` of strings
    **library.ROWS,
    **folding.CALLS,
    **forms.CALLS,
    **holders.CALLS,
    "request.{get_json,json,form,post,get_media} cgi.FieldStorage": source(STRUCTURED),
    "request.{receive_text,receive_bytes,receive_json,iter_text,stream}": source(),
    "request.{get_data,body,text,read,get_param,get_header,get_cookie}": source(),
    "request.{get_full_path,build_absolute_uri}": source(*URL_KINDS, "path", DOUBT),
    "*.self.{get_argument,get_arguments,get_query_argument,get_body_argument,get_cookie}": using("tornado", source()),
    "cgi.FieldStorage.getvalue": effects.takes_part("self"),
    "environ.get": _environ,
    f"*.{{{_QUERIES}}}": sql_text(0, "sql", "query", "statement"),
    "*.{executescript,exec_driver_sql,execute_sql,read_sql,read_sql_query,RawSQL} *.objects.raw": sink("sql", 0, "sql"),
    "sqlalchemy*.{text,literal_column} *db.text psycopg*.SQL": sink("sql"),
    "*.extra": using("django", sink_all("sql", "where", "tables")),
    "os.{system,popen} subprocess.{getoutput,getstatusoutput} asyncio.create_subprocess_shell": sink(
        "command", 0, "command", "cmd"
    ),
    "*.exec_command": using("paramiko", sink("command", 0, "command")),
    "subprocess.{run,call,check_call,check_output,Popen} pexpect.{run,spawn}": _subprocess,
    "asyncio.create_subprocess_exec os.{execl,execlp}": sinks.program(),
    "os.{execv,execvp,execve}": sinks.program(1),
    "eval exec builtins.{eval,exec} timeit.{timeit,repeat} cProfile.run pandas.eval": sink("code", 0, "stmt"),
    "code.Interactive*.{runsource,runcode,push}": sink("code"),
    "runpy.run_path": sink("path"),
    "tempfile.{NamedTemporaryFile,TemporaryDirectory,mkstemp,mkdtemp}": sink("path", "dir"),
    "*.extractall": when(lambda call: call.name.startswith(("tarfile.", "zipfile.")), sink("path", 0, "path")),
    "shutil.unpack_archive": sink_all("path", 0, 1, "extract_dir"),
    "requests.Request httpx.Request": lambda call: call.get(1, "url"),
    "requests*.send httpx*.send urllib.request.build_opener.open": sink("ssrf"),
    "compile": effects.passes(0, "source"),
    "*.xpath lxml.etree.{XPath,ETXPath} elementpath.Selector": sink("xpath", 0, "_path", "path"),
    "elementpath.{select,iter_select}": sink("xpath", 1, "path"),
    "lxml.etree.XPathEvaluator": alias("lxml.etree.XPath"),
    "*.{search_s,search_st,search_ext,search_ext_s}": sink("ldap", "filterstr", 2),
    "*.{search,paged_search}": _ldap_search,
    "open io.open codecs.open os.open aiofiles.open io.FileIO linecache.{getline,getlines} shelve.open": sink(
        "path", 0, "file", "filename", "path"
    ),
    "gzip.{open,GzipFile} bz2.open lzma.open tarfile.open zipfile.ZipFile PIL.Image.open": _file_or_path,
    "pandas.{read_csv,read_excel,read_parquet} fileinput.input": _file_or_path,
    "os.{remove,unlink,rmdir,removedirs,mkdir,makedirs,listdir,scandir,walk,chmod,chown} shutil.rmtree": sink("path"),
    "os.{rename,replace,link,symlink} shutil.{copy,copy2,copyfile,copytree,move}": sink_all("path", 0, 1, "src", "dst"),
    "flask.send_file quart.send_file": _file_or_path,
    "fastapi*.FileResponse starlette*.FileResponse aiohttp*.FileResponse": sink("path", 0, "path"),
    "flask.send_from_directory": lambda call: effects.confines(call) and sink("path", 0, "directory")(call),
    "*.save": when(lambda call: any(map(_is_upload, call.receiver.taints)), sink("path", 0, "dst")),
    "*.{read_text,read_bytes,write_text,write_bytes,unlink,iterdir,touch,rmdir,mkdir}": sink("path", "self"),
    "*.{open,glob,rglob,rename}": when(_is_path, sink("path", "self")),
    "os.path.{exists,isfile,isdir,getsize,getmtime} os.{stat,access}": sink("path", role="probe"),
    "*.{exists,is_file,is_dir,stat}": when(_is_path, sink("path", "self", role="probe")),
    f"requests.{_HTTP_VERBS} httpx.{_HTTP_VERBS} urllib.request.{{urlopen,urlretrieve}}": sink("ssrf", 0, "url"),
    f"requests.Session.{_HTTP_VERBS} requests.session.{_HTTP_VERBS} httpx.*Client.{_HTTP_VERBS}": sink(
        "ssrf", 0, "url"
    ),
    f"aiohttp.ClientSession.{_HTTP_VERBS} http.client.{{HTTPConnection,HTTPSConnection}}": sink("ssrf", 0, "url"),
    "requests*.request httpx*.{request,stream} urllib3*.request aiohttp*.request": sink("ssrf", 1, "url"),
    "pickle.{load,loads,Unpickler} _pickle.loads cPickle.loads dill.{load,loads} cloudpickle.loads": sink(
        "deserialization"
    ),
    "marshal.{load,loads} jsonpickle.decode yaml.{unsafe_load,unsafe_load_all} joblib.load pandas.read_pickle": sink(
        "deserialization"
    ),
    "numpy.load": when(lambda call: is_on(call.get("allow_pickle")), sink("deserialization")),
    "torch.load": when(lambda call: constants(call.get("weights_only")) == [False], sink("deserialization")),
    "yaml.{load,load_all}": when(
        _is_unsafe_yaml, sink("deserialization", 0, "stream"), effects.passes(0, marks=[STRUCTURED])
    ),
    "lxml.etree.{XMLParser,XMLPullParser}": _lxml_parser,
    "*.setFeature": _set_feature,
    f"{_OPEN_PARSER}.{{parse,feed}}": sink("xxe"),
    "*.{fromstring,XML,parse,parseString}": _xml,
    "*.make_response": html(),
    "*.{HttpResponse,HttpResponseBadRequest,HttpResponseNotFound,HttpResponseForbidden}": _response,
    "*.{HttpResponseServerError,StreamingHttpResponse} flask*.response_class": _response,
    "flask.Response quart.Response werkzeug*.Response *.HTMLResponse sanic*.html bottle.HTTPResponse": _response,
    "fastapi*.Response starlette*.Response aiohttp*.Response": when(
        lambda call: "html" in (string(call.get("media_type", "content_type")) or ""),
        html(0, "content", "text", "body"),
    ),
    "response.{write,set_data} tornado*.self.{write,finish} http.server.*.self.wfile.write": html(),
    "*.{set_header,send_header,add_header} response.headers.{set,add,update}": sinks.sets_type,
    "*.set_cookie": effects.inert,
    "*.{Markup,mark_safe,SafeString}": _markup,
    "flask.redirect quart.redirect bottle.redirect werkzeug*.redirect django*.redirect sanic*.redirect redirect": sink(
        "redirect", 0, "location", "to"
    ),
    "*.{HttpResponseRedirect,HttpResponsePermanentRedirect,RedirectResponse,HTTPFound,HTTPSeeOther}": sink(
        "redirect", 0, "url", "location", "redirect_to"
    ),
    "tornado*.self.redirect": sink("redirect"),
}

_WRITES: dict[str, Effect] = {
    "*.content-type *.mimetype *.content_type": lambda call: sinks.sets_type(call._replace(name="type")),
    "*.content-disposition": when(
        lambda call: call.state.as_text(call.get(0)).text.startswith("attachment"), sinks.attaches
    ),
    "response.{data,content}": html(),
    "response*.location": sink("redirect"),
}

LANGUAGE = Language(
    Python,
    Names(_CALLS),
    Names(_READS),
    Names(_WRITES),
    handlers.entry,
    handlers.locate,
    constructor="__init__",
    assignment_declares=True,
)
