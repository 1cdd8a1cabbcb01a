"""What a spec leaves unsaid: placeholders, empty sections, and requirements that cannot be verified."""

import re
from collections.abc import Iterator

from aria_hooks.checks.families.spec import rules
from aria_hooks.checks.families.spec.document import Document, Fault, Section
from aria_hooks.checks.families.spec.openspec import delta_of, requirement_name
from aria_hooks.checks.markdown import is_markdown
from aria_hooks.checks.paths import name_of

_HAN = "\u4e00-\u9fff"
_PLACEHOLDER = re.compile(
    r"(?<![A-Za-z0-9_/.-])(?:(?i:tbd)|TBC|FIXME|(?i:lorem ipsum))(?![A-Za-z0-9_/-])"
    r"|(?:^|(?<=[:*-] ))(?i:to be (?:determined|decided|defined|written))\.?$|^\{\{[\w -]{1,40}\}\}$"
    r"|(?<![A-Za-z0-9_/.-])TODO(?=[*_]{0,2} ?(?:[:：(（|\]）)。—-]|\.?$))"  # not "a TODO list"
    r"|(?:^|(?<=^[-*] ))TODO\b(?! ?(?i:list|item|app|comment))"
    r"|\[NEEDS CLARIFICATION(?!\] marker)"
    r"|\[(?:FEATURE(?: NAME)?|DATE|(?i:placeholder|(?:insert|describe|fill in)\b[^\[\]]{0,80}))\](?![(\[:])"
    r"|\{\{ ?[A-Z][A-Z_]{2,40} ?\}\}|(?<![?\w])\?\?\?(?!\?)"
    r"|<(?i:placeholder|(?:brief description|describe|insert|what)\s[^<>]{0,80})>"
    rf"|(?<![等对期招接看])待(?:定|补充|填写|完善|澄清)(?![{_HAN}])"
    rf"|(?<![{_HAN}])[(（\[【]待确认[)）\]】]"  # bare, it is usually the name of a state
)
_QUOTED = re.compile(r'~~[^~]{0,500}~~|"[^"]{0,80}"|“[^“”]{0,80}”|「[^「」]{0,80}」')
_DENIED = re.compile(r"(?i)\b(?:no|without|any|remove|replace)\b|没有|不含|不得|移除|替换")
_OPEN_QUESTIONS = r"(?i)open (?:questions|issues)|unresolved|未决|开放问题|待决|待确认(?:问题|事项)"
# Lists that OpenSpec's template says to leave empty when nothing applies, and headings that hold their own value.
_MAY_BE_EMPTY = (
    r"(?i)(?:new|modified) capabilities"
    r"|(?:status|level|date|version|author|状态|级别|日期|版本|作者)[:：].+"
)
_NUMBERED_REQUIREMENT = r"(?i)(?:(?:REQ|N?FR)[-_ ]?\d|(?:requirement|user story|需求|用户故事) ?\d)"
_REQUIREMENTS = r"(?i)[\d.、 ]{0,10}(?:(?:functional )?requirements|(?:功能性?)?需求(?:列表|描述)?)(?: ?[*_(（].*)?"
_ACCEPTANCE = (
    r"(?im)^(?:#{1,6} |[-* ]{0,6}\*\*|[-* ]{0,6}(?=[^\n:：]{0,40}[:：]))[^\n]{0,40}?"
    r"(?:scenario|acceptance|success criteria|verification|test plan|definition of done|场景|验收|成功标准|完成标准)"
    r"|\b(?:given|when)\b[^\n]{0,300}\s[-*\s\d.]{0,12}then\b"
)


def placeholders(document: Document) -> Iterator[Fault]:
    for number, prose in enumerate(document.markdown.prose, 1):
        text = _QUOTED.sub("''", prose).strip()
        found = _PLACEHOLDER.search(text)
        if not found or _DENIED.search(text, max(0, found.start() - 15), found.start()):
            continue
        is_own_heading = text.startswith("#") and not text[: found.start()].strip("# ")  # `## TODO` lists tasks
        if not is_own_heading and not document.is_under(number, _OPEN_QUESTIONS):
            yield Fault(rules.PLACEHOLDER, number, f"Unresolved placeholder: {found[0].lstrip('[').rstrip(']')}")
    for number, line in enumerate(document.markdown.lines, 1):
        # OpenSpec's templates leave a comment where the text of a heading, step or task belongs.
        if line.rstrip().endswith("-->") and re.fullmatch(
            r"(?:#+ (?:\d+\.|Requirement:|Scenario:)|- \*\*(?:WHEN|THEN)\*\*|- \[ \] [\d.]+)",
            document.markdown.prose[number - 1].strip(),
        ):
            yield Fault(rules.PLACEHOLDER, number, "Unresolved placeholder: a comment from the template")


def empty_sections(document: Document) -> Iterator[Fault]:
    for section in document.sections:
        if section.children or section.level == 1 or _needs_no_body(section):
            continue
        text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", document.body(section))
        if not re.search(r"[^\s*_=>\[\]-]", text):
            yield Fault(rules.EMPTY_SECTION, section.line, f'Section "{section.title}" is empty')


def _needs_no_body(section: Section) -> bool:
    if requirement_name(section):
        return delta_of(section) in ("REMOVED", "RENAMED")
    return re.fullmatch(_MAY_BE_EMPTY, section.title) is not None


def unverifiable_requirements(document: Document) -> Iterator[Fault]:
    named = [section for section in document.sections if requirement_name(section)]
    for section in named:
        if delta_of(section) not in ("REMOVED", "RENAMED") and not _has_scenario(document, section):
            yield Fault(rules.NO_ACCEPTANCE, section.line, f'Requirement "{requirement_name(section)}" has no scenario')
    numbered = [section for section in document.sections if re.match(_NUMBERED_REQUIREMENT, section.title)]
    outside = [s for s in document.sections if not any(re.match(_NUMBERED_REQUIREMENT, p.title) for p in s.lineage())]
    has_shared_criteria = any(re.search(_ACCEPTANCE, f"# {section.title}") for section in outside if section.level > 1)
    for section in () if has_shared_criteria else numbered:
        if not re.search(_ACCEPTANCE, document.body(section)):
            yield Fault(rules.NO_ACCEPTANCE, section.line, f'"{section.title}" has no acceptance criteria')
    listed = next((section for section in document.sections if re.fullmatch(_REQUIREMENTS, section.title)), None)
    if listed and not named and not numbered and not _has_any_criteria(document):
        yield Fault(rules.NO_ACCEPTANCE, listed.line, "The requirements have no acceptance criteria or scenarios")


def _has_scenario(document: Document, requirement: Section) -> bool:
    if "openspec/" in document.path:  # its validator counts level-4 headings, whatever they say, and nothing else
        return any(child.level == 4 for child in requirement.children)
    return re.search(_ACCEPTANCE, document.body(requirement)) is not None


def _has_any_criteria(document: Document) -> bool:
    """In the document, or beside it when its folder holds the parts of one spec."""
    folder, name = document.path.rpartition("/")[0], name_of(document.path)
    is_part = name.lower() in ("spec.md", "requirements.md", "proposal.md", "design.md", "plan.md", "tasks.md")
    names = filter(is_markdown, document.snapshot.listdir(folder)) if is_part else [name]
    texts = (document.snapshot.text(f"{folder}/{name}".lstrip("/")) or "" for name in names)
    has_deltas = "openspec/" in document.path and document.snapshot.exists(f"{folder}/specs")
    return has_deltas or any(re.search(_ACCEPTANCE, text) for text in texts)
