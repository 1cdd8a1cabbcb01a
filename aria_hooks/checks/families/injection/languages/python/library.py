"""What Python's built-ins and common libraries do to data that passes through them."""

import re

from ...engine import databases, effects, sinks, texts
from ...engine.access import element_of, exact_items, parts, read_item, write_item
from ...engine.calls import call_method
from ...engine.containers import call_container, filtered, joined, mapped, quantified
from ...engine.effects import (
    BASE64,
    HTML,
    URL_PART,
    URL_PATH,
    decodes,
    encodes,
    inert,
    passes,
    proves,
    sanitises,
    takes_part,
    validates,
    when,
)
from ...engine.language import Effect
from ...engine.machine import Call
from ...engine.marks import DOUBT, HARMLESS, STRUCTURED, URL_KINDS, lacking
from ...engine.operators import braces, doubted, is_markup
from ...engine.tree import Node
from ...engine.values import HOLE, NONE, UNKNOWN, Box, Class, Const, Data, Link, Value, constants, join, retaint, string
from ...engine.variables import read_attribute

# Unlike JavaScript's, Python's quoting leaves no quotes or brackets in.
_URL_PATH = URL_PATH | lacking("'\"`<>|;$(){}*\\\n &=")
_URL_PART = URL_PART | _URL_PATH


def _format(call: Call) -> Value:
    if is_markup(call.receiver):
        return call.result()
    if call.method == "format":
        return braces(call.state, call.receiver, call.arguments, call.keywords)
    box = call.state.box(call.get(0))
    rest = box.rest if box else element_of(call.state, call.get(0))
    fields = {"**": rest or UNKNOWN, **(box.items if box else {}), **call.keywords}
    return braces(call.state, call.receiver, call.inputs, fields)


def _dollar_template(call: Call) -> Value:
    text = call.state.as_text(call.get(0))
    doubled = text.text.replace("{", "{{").replace("}", "}}")
    return Data(text.taints, re.sub(r"\$(?:\{\{)?(\w+)(?:\}\})?", r"{\1}", doubled), "string.Template")


def _number(call: Call) -> Value:
    known = constants(call.get(0))
    if len(known) == 1 and call.name == "int" and len(call.arguments) == 1 and str(known[0])[:18].isdecimal():
        return Const(int(str(known[0])[:18]))
    return validates(HARMLESS)(call) or UNKNOWN


def _range(call: Call) -> Value:
    bounds = [one.value for one in call.arguments if isinstance(one, Const) and isinstance(one.value, int)]
    if len(bounds) != len(call.arguments) or not 0 < len(bounds) < 3 or max(map(abs, bounds)) > 32:
        return UNKNOWN
    return call.state.new_list(map(Const, range(*bounds)))


def _zip(call: Call) -> Value:
    columns = [element_of(call.state, value) for value in call.arguments]
    items = exact_items(call.state, call.get(0))
    if call.name == "enumerate" and items is not None and len(call.inputs) == 1:
        return call.state.new_list([call.state.new_list([Const(at), item]) for at, item in enumerate(items)])
    known = [column for value in call.arguments if (column := exact_items(call.state, value)) is not None]
    if call.name == "zip" and len(known) == len(columns):
        return call.state.new_list([call.state.new_list(row) for row in zip(*known, strict=False)])
    return call.state.new_list([], call.state.new_list([UNKNOWN, *columns] if call.name == "enumerate" else columns))


def _getattr(call: Call) -> Value:
    owner, member = call.get(0), string(call.get(1))
    if member is not None:
        return read_attribute(call.machine, call.node, owner, member)
    if isinstance(owner, Link):
        call.machine.program.follow(call.machine, call.node, owner)  # so that its classes are known
    return doubted(call.state, [owner], name="<made>")


def _import_module(call: Call) -> Value:
    module = string(call.get(0))
    return call.machine.run(Node("import", name=module)) if module else Data(name="<made>")


def _setattr(call: Call) -> Value:
    write_item(call.state, call.get(0), call.get(1), call.get(2))
    return NONE


def _super(call: Call) -> Value:
    scope = call.machine.scope
    cls = call.state.get((scope.parent, "<class>"))
    this = call.state.get((scope, "self"))
    if isinstance(cls, Class) and cls.bases and this:
        return call.state.new(Box("super", {"self": this, "base": cls.bases[0]}))
    return UNKNOWN


def _render(call: Call) -> Value:
    """A template escapes its variables only if its environment says so, and not those marked safe."""
    source = call.state.as_text(call.receiver if call.method == "render" else call.get(0)).text
    box = call.state.box(call.get(0)) if call.method == "render" else None
    variables = {**(box.items if box else {}), **call.keywords}
    escapes = call.method != "render" or call.machine.mentions(["autoescape"])
    shown = []
    for field in source.replace(" ", "").split("{{")[1:]:
        variable, *filters = field.partition("}}")[0].split("|")
        if variable in variables and ("safe" in filters if escapes else not filters):
            shown.append(variables[variable])
    return Data(taint.marked(["template"]) for taint in call.state.concat(shown).taints)


def _template(call: Call) -> Value:
    # A sandbox is made for templates that users write. An environment of unknown kind is taken for the file's sandbox.
    is_plain = call.method != "from_string" or call.name.startswith(("jinja2.Environment", "flask."))
    if is_plain or not call.machine.mentions(["SandboxedEnvironment"]):
        sinks.sink("template", 0, "source", "text")(call)
    return Data(text=call.state.as_text(call.get(0)).text, name="jinja2.Template")


def _structured(call: Call) -> Value:
    if call.get(0).name.startswith("json ") and (dumped := call.state.get(call.get(0).name)):
        return dumped
    return retaint(Data(call.state.taints(call.get(0, "self"))), lambda taint: taint.marked([STRUCTURED]))


def _dumps(call: Call) -> Value:
    """The text's name leads back to the container, so that loading it keeps the keys apart."""
    name = f"json {id(call.node)}"
    call.state.cells[name] = call.get(0)
    return Data(call.state.concat([Data(call.state.taints(call.get(0)))]).taints, name=name)


def _url_with(call: Call) -> Value:
    """`urljoin`: an absolute second part replaces the first, host and all."""
    return Data(call.state.taints(*call.arguments), call.state.as_text(call.get(0)).text + UNKNOWN.text)


def _next(call: Call) -> Value:
    box = call.state.box(call.get(0))
    taken = box and call_container(Call(call.machine, call.node, "popleft", call.get(0)), box)
    return join([taken or read_item(call.state, call.get(0), Const(0)), *call.arguments[1:]])


def _keys(call: Call) -> Value:
    return Data(taint.marked([STRUCTURED]) for taint in parts(call.state, call.receiver.taints, call.method))


def _translation(call: Call) -> Value:
    if len(call.arguments) == 1:
        return call.get(0)
    old, new, deleted = (call.state.as_text(call.get(at) if call.arguments[at:] else Const("")).text for at in range(3))
    if HOLE in old + new + deleted:
        return UNKNOWN
    table = {**dict(zip(old, map(Const, new), strict=False)), **dict.fromkeys(deleted, Const(""))}
    return call.state.new(Box("dict", table))


def _translate(call: Call) -> Value:
    table = call.state.box(call.get(0))
    if table is None or table.rest or not all(isinstance(key, str) for key in table.items):
        return effects.blurs(call)
    return Data(taint.marked(lacking(table.items)) for taint in call.receiver.taints)


def _unbound_method(call: Call) -> Value:
    return call_method(call._replace(arguments=call.arguments[1:]), call.get(0), call.method)


def _unquote(call: Call) -> Value | None:
    """Escaping for HTML leaves `%3C` as it is, so decoding afterwards undoes it."""
    text = retaint(
        call.get(0, "string"), lambda one: one._replace(codecs=one.codecs[:-1]) if one.codecs[-1:] == (HTML,) else one
    )
    return decodes(_URL_PART, _URL_PATH)(call._replace(arguments=[text]))


def _split_extension(call: Call) -> Value:
    taints = call.state.taints(call.get(0))
    extension = [taint.marked(lacking(["/", ".."])) for taint in parts(call.state, taints, "extension")]
    return call.state.new_list([Data(parts(call.state, taints, call.method)), Data(extension)])


def _on_module(otherwise: Effect, effect: Effect) -> Effect:
    return when(lambda call: call.receiver.name == "regex", effect, otherwise)


ROWS: dict[str, Effect] = {
    "str format": texts.to_text,
    "repr ascii": lambda call: call.state.concat(
        [Data(one.marked(["code"]) for one in call.state.taints(call.get(0)))]
    ),
    "ord": encodes(HARMLESS),
    "chr": decodes(HARMLESS),
    "bytes bytearray memoryview collections.UserString": texts.reshapes(subject=0),
    "int float complex decimal.Decimal uuid.UUID ipaddress.{ip_address,ip_network,IPv4Address,IPv6Address}": _number,
    "*.{strptime,fromisoformat} socket.inet_aton": validates(HARMLESS),
    "len": texts.length,
    "range": _range,
    "zip enumerate": _zip,
    "list tuple set frozenset iter collections.deque collections.UserList": texts.collection("list"),
    "dict collections.{OrderedDict,UserDict} types.SimpleNamespace argparse.Namespace": texts.collection("dict"),
    "queue.{Queue,SimpleQueue} asyncio.Queue": texts.collection("list"),
    "io.{StringIO,BytesIO}": texts.collection("text"),
    "configparser.{ConfigParser,RawConfigParser,SafeConfigParser}": lambda call: call.state.new(Box("config", {})),
    "sorted reversed": texts.unordered,
    "next": _next,
    "random.choice secrets.choice": lambda call: element_of(call.state, call.get(0)),
    "map": lambda call: mapped(call, call.get(1), call.get(0)),
    "filter": lambda call: filtered(call, call.get(1), Data(name="bool") if constants(call.get(0)) else call.get(0)),
    "all any": lambda call: quantified(call, call.get(0), call.name == "all"),
    "copy.{copy,deepcopy}": lambda call: call.state.new(box) if (box := call.state.box(call.get(0))) else call.get(0),
    "typing.cast": lambda call: call.get(1),
    "getattr": _getattr,
    "setattr": _setattr,
    "super": _super,
    "functools.partial": when(
        lambda call: call.arguments,
        lambda call: call.state.new(Box("partial", dict([*enumerate(call.arguments), *call.keywords.items()]))),
    ),
    "hmac.{new,digest}": validates([DOUBT], 1, "msg"),
    "functools.wraps": effects.alias("functools.wraps.apply"),
    "functools.wraps.apply": effects.same,
    "importlib.import_module __import__": _import_module,
    "globals": effects.alias("<made>"),
    "hash id type hasattr hex *.{debug,info,warning,error,exception,log} hashlib.*": inert,
    "*.{count,rfind,rindex,isspace,islower,isupper,isascii,isprintable,isabs,is_absolute,hexdigest}": inert,
    "*.temporary_file_path": inert,
    "flask*.abort quart.abort bottle.abort werkzeug.exceptions.abort abort sys.exit exit": effects.stops,
    "*.{lower,casefold}": texts.reshapes(str.lower),
    "*.upper": texts.reshapes(str.upper),
    "*.strip": texts.reshapes(str.strip),
    "*.lstrip": texts.reshapes(str.lstrip),
    "*.rstrip": texts.reshapes(str.rstrip),
    "*.{encode,decode,title,capitalize,swapcase,ljust,rjust,center,zfill,expandtabs,removeprefix,removesuffix}": (
        when(lambda call: not call.state.taints(*call.inputs), texts.reshapes())
    ),
    "*.{read,readline,readlines,getvalue,as_posix,expanduser,geturl,copy}": texts.reshapes(),
    "*.{split,rsplit,splitlines,partition,rpartition}": _on_module(texts.splits(), passes(0)),
    "*.join": when(
        lambda call: is_markup(call.receiver), sanitises("xss"), lambda call: joined(call, call.receiver, call.get(0))
    ),
    "*.{format,format_map}": _format,
    "string.Template": _dollar_template,
    "string.Template.{substitute,safe_substitute}": _format,
    "*.replace": when(lambda call: len(call.arguments) > 1, texts.replaces("self", 0, 1)),
    "*.translate": _translate,
    "str.maketrans bytes.maketrans": _translation,
    "*.startswith": texts.starts_with(),
    "*.endswith": texts.ends_with(),
    "*.{find,index}": texts.position,
    "*.{isdigit,isdecimal,isnumeric,isalnum,isalpha,isidentifier}": proves(HARMLESS, "self"),
    "*.{get,getlist,getall,getone,getfirst,get_all,pop,setdefault}": texts.keyed,
    "*.{keys,values,items,lists,multi_items,to_dict,dict}": when(lambda call: call.receiver.taints, _keys),
    "re.compile": texts.regex,
    "re.fullmatch": texts.matches(0, 1, "^$"),
    "re.match": texts.matches(0, 1, "^"),
    "re.{search,findall,finditer}": texts.matches(0, 1),
    "regex.fullmatch": texts.matches("self", 0, "^$"),
    "regex.match": texts.matches("self", 0, "^"),
    "regex.{search,findall,finditer}": texts.matches("self", 0),
    "re.sub": texts.replaces(2, 0, 1, is_pattern=True),
    "regex.sub": texts.replaces(1, "self", 0, is_pattern=True),
    "re.split unicodedata.normalize": passes(1),
    "re.escape": passes(0),
    "json.{load,loads} ast.literal_eval yaml.safe_load urllib.parse.{parse_qs,parse_qsl}": _structured,
    "csv.{reader,DictReader} tomllib.{load,loads} plistlib.loads": _structured,
    "email.{message_from_string,message_from_bytes} http.cookies.SimpleCookie django.http.QueryDict": when(
        lambda call: call.arguments, _structured
    ),
    "flask.json.loads orjson.loads ujson.loads simplejson.loads": _structured,
    "struct.{unpack,unpack_from}": when(lambda call: "s" in (string(call.get(0)) or ""), passes(1)),
    "json.dumps flask.json.dumps": _dumps,
    "textwrap.* itertools.* operator.* codecs.* zlib.* gzip.{compress,decompress}": passes(),
    "ast.parse shlex.split io.{TextIOWrapper,BufferedReader} string.capwords pprint.pformat": passes(0),
    "markdown.markdown markdown2.markdown": passes(0),
    "bz2.{compress,decompress} lzma.{compress,decompress} quopri.{encodestring,decodestring}": passes(0),
    "email.utils.{parseaddr,unquote} email.header.{decode_header,make_header} fnmatch.filter": passes(0),
    "urllib.request.url2pathname urllib.parse.unwrap inspect.cleandoc os.fsencode sys.intern": passes(0),
    "string.Formatter.format": lambda call: braces(call.state, call.get(0), call.arguments[1:], call.keywords),
    "str.{lower,upper,strip,lstrip,rstrip,title,encode,split,replace,format,join} bytes.decode": _unbound_method,
    "str.{isdigit,isdecimal,isnumeric,isalnum,isalpha,isidentifier}": _unbound_method,
    "urllib.parse.{urlparse,urlsplit,urlunparse,urlunsplit,urldefrag} *.{force_str,smart_str,force_bytes}": passes(0),
    "urllib.parse.urljoin": _url_with,
    "urllib.request.Request": lambda call: call.get(0, "url"),
    "base64.{b64encode,urlsafe_b64encode,standard_b64encode,b32encode,b16encode,b85encode,encodebytes}": encodes(
        BASE64
    ),
    "binascii.{hexlify,b2a_hex,b2a_base64} *.{hex,urlsafe_base64_encode}": encodes(BASE64),
    "base64.* binascii.* bytes.fromhex bytearray.fromhex *.urlsafe_base64_decode": decodes(BASE64),
    "urllib.parse.quote": when(lambda call: string(call.get(1, "safe")) == "", encodes(_URL_PART), encodes(_URL_PATH)),
    "urllib.parse.{quote_plus,urlencode} django.utils.http.urlencode": encodes(_URL_PART),
    "*.{unquote,unquote_plus,unquote_to_bytes,url_unquote,url_unescape}": _unquote,
    "html.escape cgi.escape escape *.{escape_silent,conditional_escape,xhtml_escape,html_escape}": encodes(HTML),
    "*.escape": when(databases.is_on_database, sanitises("sql"), encodes(HTML)),
    "html.unescape *.unescape": decodes(HTML),
    "bleach.{clean,linkify} nh3.clean *.{strip_tags,escapejs,format_html}": sanitises("xss"),
    "xml.sax.saxutils.quoteattr": sanitises("xss", "xpath"),
    "shlex.{quote,join} pipes.quote": sanitises("command"),
    "*.{escape_filter_chars,escape_dn_chars,escape_rdn,filter_format,escape_bytes}": sanitises("ldap"),
    "*.{escape_string,mogrify,quote_ident,quote_name} psycopg*.{Identifier,Literal}": sanitises("sql"),
    "*.{secure_filename,slugify,get_valid_filename}": sanitises(*HARMLESS),
    "os.path.basename posixpath.basename ntpath.basename": sanitises("path"),
    "*.{safe_join,send_from_directory} bottle.static_file": effects.confines,
    "os.path.join posixpath.join pathlib.{Path,PurePath,PosixPath,PurePosixPath} *.joinpath": effects.joins_path,
    "os.path.{abspath,realpath,normpath} posixpath.normpath *.resolve": when(
        lambda call: call.name.startswith(("os.", "posixpath.")) or not call.arguments, effects.resolves
    ),
    "os.path.{expanduser,expandvars,normcase,relpath} os.{fspath,fsdecode}": passes(0),
    "os.path.splitext": _split_extension,
    "os.path.{dirname,split,commonpath,commonprefix}": takes_part(0),
    "*.{absolute,with_suffix,with_name}": passes(),
    "*.is_relative_to": effects.contained,
    "*.relative_to": validates(["path"], "self"),
    "*.{url_has_allowed_host_and_scheme,is_safe_url}": proves(URL_KINDS, 0, "url"),
    "*.{url_for,reverse,reverse_lazy,jsonify,render_template,render_to_string,JsonResponse}": effects.clean,
    "jinja2.Template mako.template.Template django.template.Template tornado.template.Template": _template,
    "*.from_string": effects.using("jinja2 jinja_env django.template", _template),
    "jinja2.Template.render": _render,
    "*.render_template_string render_template_string": lambda call: _template(call) and _render(call),
    "socket.gethostbyname": passes(0, marks=[DOUBT]),
}
