"""The report's own words, in English and in Chinese. Findings themselves are in English."""

from collections.abc import Mapping

from aria_hooks.report import AgentResult, AgentSource, Report, Severity, Verdict

SEVERITY_ICONS = {Severity.CRITICAL: "🔴", Severity.MAJOR: "⚠️", Severity.MINOR: "💡"}
_VERDICT_ICONS = {Verdict.PASS: "✅", Verdict.PASS_WITH_WARNINGS: "⚠️", Verdict.FAIL: "❌"}

_LABELS = {
    "point": ("Trigger point", "触发点"),
    "audited": ("Audited", "审计对象"),
    "one_file": ("{} file", "{} 个文件"),
    "files": ("{} files", "{} 个文件"),
    "issues": ("Issues (deduplicated)", "Issues (去重后)"),
    "found_by": ("Found by", "发现者"),
    "fix": ("Fix", "修复"),
    "agents": ("Agents", "Agents 参与"),
    "project": ("project-level", "项目级"),
    "score": ("score", "匹配度"),
    "time": ("Total time", "总耗时"),
    "cached": ("cached", "缓存"),
    "tokens": (
        "Model tokens: {input} in ({cached} cached), {output} out",
        "模型 tokens: 输入 {input} (缓存 {cached}), 输出 {output}",
    ),
    "waived": ("Waived", "已豁免"),
    "unaudited": ("Not audited", "未审计"),
    "incomplete": ("INCOMPLETE", "审计不完整"),
    "more": ("… and {} more; `--format json` lists them all", "… 另有 {} 项; `--format json` 可列出全部"),
    "pre_merge": ("blocks the merge", "阻塞合并"),
    "post_implementation": ("blocks the push", "阻塞推送"),
    "post_spec": ("advisory", "建议性"),
    "blocks_commit": ("blocks the commit", "阻塞提交"),
    "too_late": ("already merged", "已合并"),
    "strict": ("blocked, because strict is on", "strict 已启用, 因此阻塞"),
    "version": ("Version mismatch", "版本号不一致"),
    "security": ("Security hole", "安全漏洞"),
    "data_loss": ("Risk of data loss", "数据丢失风险"),
    "architecture": ("Architecture violation", "架构规则违反"),
    "merge": ("Merge fault", "合并错误"),
    "dependencies": ("Dependency problem", "依赖问题"),
    "correctness": ("Logic error", "逻辑错误"),
    "tests": ("Insufficient tests", "测试覆盖不足"),
    "docs": ("Stale docs", "文档未更新"),
    "changelog": ("Missing changelog entry", "缺少 CHANGELOG 条目"),
    "conventions": ("Convention violation", "代码规范违反"),
    "performance": ("Optimisation hint", "优化机会"),
    "style": ("Style hint", "排版与命名建议"),
    "merge_blocked": (
        "⛔ Merge blocked. Fix the Critical issues and audit again.",
        "⛔ 合并已阻塞。修复 Critical 问题后重新审计。",
    ),
    "push_blocked": (
        "⛔ Push blocked. Fix the Critical issues and audit again.",
        "⛔ 推送已阻塞。修复 Critical 问题后重新审计。",
    ),
    "commit_blocked": (
        "⛔ Commit blocked. Fix the Critical issues and commit again.",
        "⛔ 提交已阻塞。修复 Critical 问题后重新提交。",
    ),
    "strict_blocked": (
        "⛔ Blocked: part of the change was not audited, and strict is on.",
        "⛔ 已阻塞: 部分变更未经审计, 且 strict 已启用。",
    ),
    "merged_anyway": ("⛔ This merge is already done: no earlier hook saw it.", "⛔ 合并已完成: 此前没有钩子审计它。"),
    "committed_anyway": (
        "⛔ The commit is made, but a push will be blocked until this is fixed.",
        "⛔ 提交已完成, 但修复之前推送将被阻塞。",
    ),
    "untouched": (
        "Nothing was changed. Fix it on the incoming branch, then merge again.",
        "未改动任何文件。请在来源分支修复后重新合并。",
    ),
    "staged": ("Fix it here:     git add FILE && git commit", "就地修复: git add FILE && git commit"),
    "abort": ("Back out:        {}", "放弃合并: {}"),
    "undo": ("Undo it:         {}", "撤销合并: {}"),
    "accept": ("If intended:     {}", "确属有意: {}"),
    "skip": ("Skip the audit:  {}", "跳过审计: {}"),
    "experimental": (
        "⚠️ Experimental feature: Agent Team audit\n"
        "This feature is still being validated; its behaviour may change in later versions.\n"
        "The switch: .aria/config.json → experiments.agent_team_audit: true",
        "⚠️ 实验功能: Agent Team 审计\n"
        "此功能正在验证中，行为可能在后续版本变更。\n"
        "启用方式: .aria/config.json → experiments.agent_team_audit: true",
    ),
}


def labels_in(language: str) -> Mapping[str, str]:
    return {name: chinese if language == "zh" else english for name, (english, chinese) in _LABELS.items()}


def headline(report: Report, consequence: str = "") -> str:
    """The verdict, never without the word that the audit was incomplete."""
    labels = labels_in(report.language)
    remarks = [] if report.complete else [labels["incomplete"]]
    if report.verdict is Verdict.FAIL:
        remarks.insert(0, labels[consequence or report.point.value])
    elif report.blocked:
        remarks.append(labels["strict"])
    icon = _VERDICT_ICONS[Verdict.PASS_WITH_WARNINGS if remarks and report.verdict is Verdict.PASS else report.verdict]
    return f"{icon} {report.verdict.value}" + (f" ({'; '.join(remarks)})" if remarks else "")


def agent_name(agent: AgentResult, labels: Mapping[str, str]) -> str:
    remarks = [labels["project"]] if agent.source is AgentSource.PROJECT else []
    if agent.score is not None:
        remarks.append(f"{labels['score']} {agent.score:.2f}")
    return agent.title + (f" ({', '.join(remarks)})" if remarks else "")
