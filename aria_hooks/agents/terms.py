"""The words of a request or a description that say what it is about, in English and Chinese."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

type Terms = dict[str, str]  # each term, and the word that gave it

_STOP_WORDS = """
about across add after again against agent all also and any are based been before being best between both but can
change check code comprehensive could does each elite ensure etc every example expert file fix for from get handle has
have help here how include including instead into its just like main make master may merge modern more most must need
new not now only other our out over please practice proactive proactively read request set should some specialist
specialize src such task than that the their them then there these they this those through too under update use used
user using very via want was were what when where whether which while who why will with within without work would write
you your branch pull lib
"""
_SHORT_TERMS = frozenset({"ai", "ci", "db", "go", "ml", "qa", "ui", "ux"})
_CHINESE_STOP_WORDS = """
用于 使用 进行 以及 需要 相关 这个 那个 这些 一个 一下 是否 我们 可以 负责 检查 代码 文件 任务 修改 更新 添加 新增 修复
问题 智能体 代理 专家 主动 帮我 时候 或者 所有 包括 的 了 和 与 及 或 请 在 是 把 对 时
"""
# Words of the trade, so that a request in one language finds a description in the other.
_GLOSSARY = """
安全=security 漏洞=vulnerability 权限=permission 密钥=secret 秘钥=secret 凭证=credential 凭据=credential 密码=password
认证=auth 鉴权=auth 授权=auth 登录=login 加密=encryption 注入=injection 令牌=token 外部=external 副作用=effect
审查=review 评审=review 审核=review 审计=audit 验证=verify 测试=test 覆盖率=coverage 覆盖=coverage 质量=quality
回归=regression 性能=performance 优化=optimize 缓存=cache 延迟=latency 内存=memory 并发=concurrency 查询=query
数据库=database 索引=index 迁移=migration 数据=data 丢失=loss 架构=architecture 依赖=dependency 版本=version
发布=release 部署=deploy 文档=documentation 变更日志=changelog 更新日志=changelog 日志=log 监控=monitor 配置=config
接口=api 前端=frontend 后端=backend 脚本=script 容器=container 重构=refactor 调试=debug 错误=error 异常=exception
规范=convention 支付=payment 无障碍=accessibility 国际化=i18n 翻译=translation 构建=build 冲突=conflict 网络=network
"""
_SYNONYMS = """
authentication=auth authorization=auth authenticate=auth docs=documentation doc=documentation document=documentation
db=database deps=dependency perf=performance configuration=config secure=security verification=verify k8s=kubernetes
optimise=optimize optimisation=optimize vuln=vulnerability py=python js=javascript ts=typescript rs=rust sh=shell
"""
_ENDINGS = ("ations", "ation", "ments", "ment", "ions", "ion", "ings", "ing", "ers", "er", "ors", "or", "ed", "s")
_HAN = "\u3400-\u9fff"


def terms_of(text: str) -> Terms:
    # NFKC turns full-width letters into plain ones. A literal backslash-n is common in descriptions.
    text = unicodedata.normalize("NFKC", text).replace("\\n", " ")
    terms: Terms = {}
    for run in dict.fromkeys(re.findall(rf"[{_HAN}]+|[^\W_{_HAN}]+", text)):
        for term, word in _chinese_terms(run) if "\u3400" <= run[0] <= "\u9fff" else _english_terms(run):
            terms.setdefault(term, word)
    return terms


def _english_terms(run: str) -> Iterator[tuple[str, str]]:
    for word in re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})", " ", run).lower().split():
        term = _stem(_pairs(_SYNONYMS).get(word, word))
        if (len(term) > 2 or word in _SHORT_TERMS) and not word.isdigit() and term not in _stop_stems():
            yield term, word


def _chinese_terms(run: str) -> Iterator[tuple[str, str]]:
    """Known words are cut out. Most others have two characters, so each neighbouring pair of the rest is a term."""
    glossary = _pairs(_GLOSSARY)
    for index, piece in enumerate(_known_chinese().split(run)):
        if piece in glossary:
            yield _stem(glossary[piece]), piece
        elif index % 2 == 0:
            yield from ((piece[at : at + 2],) * 2 for at in range(len(piece) - 1))


@cache
def _stem(word: str) -> str:
    """Crude, but the same on both sides: `migrations`, `migrate` and `migrating` meet."""
    word = re.sub(r"ie[sd]$", "y", word)
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= (3 if ending in ("s", "ing", "ed") else 4):
            word = word if word.endswith("ss") else word.removesuffix(ending)
            break
    return re.sub(r"(?<=...)(?:ate?|e)$|(?<=..(.))\1$", "", word)


@cache
def _pairs(table: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in table.split())


@cache
def _stop_stems() -> frozenset[str]:
    return frozenset(map(_stem, _STOP_WORDS.split()))


@cache
def _known_chinese() -> re.Pattern[str]:
    words = sorted([*_pairs(_GLOSSARY), *_CHINESE_STOP_WORDS.split()], key=len, reverse=True)
    return re.compile(f"({'|'.join(words)})")
