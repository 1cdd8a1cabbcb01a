"""One rule for each kind of sink. The examples are the body of a Flask view that has read `value`."""

from aria_hooks.checks.rule import Example, Rule
from aria_hooks.report import Category, Severity


def _rule(kind: str, cwe: int, summary: str, fix: str, imports: str, bad: str, good: str) -> tuple[str, Rule]:
    def view(body: str) -> Example:
        start = f'from flask import request\n{imports}\n\n\n@app.get("/")\ndef view():\n    value = request.args["q"]'
        return Example({"app.py": f"{start}\n    {body}\n"})

    return kind, Rule(
        f"injection.{kind}", Severity.CRITICAL, Category.SECURITY, summary, fix, view(bad), view(good), cwe
    )


BY_KIND = dict(
    [
        _rule(
            "sql",
            89,
            "SQL injection: request data becomes part of a query",
            "Pass the value as a bound parameter. Choose table and column names from a fixed list.",
            "from db import cursor",
            """cursor.execute(f"SELECT * FROM users WHERE name = '{value}'")""",
            'cursor.execute("SELECT * FROM users WHERE name = ?", [value])',
        ),
        _rule(
            "command",
            78,
            "Command injection: request data becomes part of a command",
            "Run a fixed program with a list of arguments and no shell.",
            "import subprocess",
            'subprocess.run("host " + value, shell=True)',
            'subprocess.run(["host", value])',
        ),
        _rule(
            "code",
            94,
            "Code injection: request data is run as code",
            "Parse the value as data, or choose the action from a fixed table.",
            "import ast",
            "eval(value)",
            "ast.literal_eval(value)",
        ),
        _rule(
            "template",
            1336,
            "Template injection: request data becomes part of a template's source",
            "Keep the template fixed and pass the value as a variable.",
            "from flask import render_template_string",
            'return render_template_string("Hello " + value)',
            'return render_template_string("Hello {{ name }}", name=value)',
        ),
        _rule(
            "xpath",
            643,
            "XPath injection: request data becomes part of an expression",
            "Pass the value as an XPath variable.",
            "from directory import tree",
            """tree.xpath(f"//user[@name='{value}']")""",
            'tree.xpath("//user[@name=$name]", name=value)',
        ),
        _rule(
            "ldap",
            90,
            "LDAP injection: request data becomes part of a search filter",
            "Escape the value with the LDAP library's filter escaping.",
            "from ldap3.utils.conv import escape_filter_chars",
            'connection.search("dc=example", f"(uid={value})")',
            'connection.search("dc=example", f"(uid={escape_filter_chars(value)})")',
        ),
        _rule(
            "path",
            22,
            "Path traversal: request data chooses a file",
            "Use only the file's name, or resolve the path and check that it stays inside the folder.",
            "from flask import send_file, send_from_directory",
            'return send_file("uploads/" + value)',
            'return send_from_directory("uploads", value)',
        ),
        _rule(
            "ssrf",
            918,
            "Server-side request forgery: request data chooses the host that the server calls",
            "Fix the scheme and host, or check the host against a list.",
            "import requests",
            "requests.get(value)",
            'requests.get("https://api.example.com/search", params={"q": value})',
        ),
        _rule(
            "deserialization",
            502,
            "Unsafe deserialisation: request data is loaded in a format that can run code",
            "Use a format that holds only data, such as JSON, or the library's safe loader.",
            "import yaml",
            "yaml.unsafe_load(value)",
            "yaml.safe_load(value)",
        ),
        _rule(
            "xxe",
            611,
            "XML external entities: request data is parsed with entities turned on",
            "Turn off external entities and document type declarations in the parser.",
            "from lxml import etree",
            "etree.fromstring(value, etree.XMLParser(resolve_entities=True))",
            "etree.fromstring(value, etree.XMLParser(resolve_entities=False))",
        ),
        _rule(
            "xss",
            79,
            "Cross-site scripting: request data is sent as HTML without escaping",
            "Escape the value, or render it through a template that escapes.",
            "from markupsafe import escape",
            'return f"<h1>{value}</h1>"',
            'return f"<h1>{escape(value)}</h1>"',
        ),
        _rule(
            "redirect",
            601,
            "Open redirect: request data chooses the site that the visitor is sent to",
            "Redirect to a path of your own, or check the host against a list.",
            "from flask import redirect, url_for",
            "return redirect(value)",
            'return redirect(url_for("search", q=value))',
        ),
    ]
)
