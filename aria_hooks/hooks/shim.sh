#!/bin/sh
# aria-audit-shim. Do not edit: `aria-audit install` writes this file and `aria-audit uninstall` removes it.
# git runs it very often, so it starts Python only when there may be something to audit.
#SETTINGS

find_git_dir() {
	git_dir=${GIT_DIR:-.git}
	[ -d "$git_dir" ] || git_dir=$(git rev-parse --git-dir)
}
read_receipt() {
	[ -f "$git_dir/aria-audit/passed" ] && { read -r ours && read -r tree; } <"$git_dir/aria-audit/passed"
}

has_work() {
	[ -z "$ARIA_AUDIT_ACTIVE" ] || return 1
	case ",$SKIP," in *[,\ ]aria-audit[,\ ]* | *[,\ ]aria-audit-"$event"[,\ ]*) return 1 ;; esac

	case $event in
	reference-transaction)
		# A merge writes ORIG_HEAD, with GITHEAD_* set, before it touches any file.
		case "$1 $input" in preparing*" ORIG_HEAD" | prepared*" ORIG_HEAD") ;; *) return 1 ;; esac
		case $(export -p) in *GITHEAD_*) ;; *) return 1 ;; esac
		# From 2.54 git asks twice, and at "preparing" it holds no lock yet.
		[ "$1" = preparing ] || case $(git version) in *" 2."[34][0-9].* | *" 2.5"[0-3].*) ;; *) return 1 ;; esac ;;
	pre-merge-commit)
		find_git_dir
		read_receipt && [ "$(git rev-parse --quiet --verify HEAD)" = "$ours" ] &&
			{ [ "$tree" = off ] || git diff-index --cached --quiet --ignore-submodules=none "$tree" -- 2>/dev/null; } &&
			return 1 ;;
	pre-commit)
		find_git_dir
		[ -f "$git_dir/MERGE_HEAD" ] || [ -f "$git_dir/SQUASH_MSG" ] || [ -f "$git_dir/aria-audit/unfinished" ] || return 1 ;;
	post-merge)
		[ "$1" = 1 ] && return 1
		find_git_dir
		read_receipt && set -- $(git rev-parse ORIG_HEAD 'HEAD^{tree}' 2>/dev/null) && [ "$1" = "$ours" ] &&
			{ [ "$tree" = off ] || [ "$2" = "$tree" ]; } && return 1 ;;
	post-commit)
		find_git_dir
		[ -d "$git_dir/rebase-merge" ] && return 1
		[ -f "$git_dir/info/sparse-checkout" ] && [ ! -f .aria/config.json ] ||
			grep -qis -e post_implementation -e post_spec -e aria-audit-post-commit .aria/config.json $runner_configs ||
			return 1 ;;
	esac

	# After `pre-commit uninstall`, shims that the runner put here go quiet with it.
	if [ -n "$needs_runner" ]; then
		grep -qs 'hook-imp[l]' "$(git rev-parse --git-common-dir)"/hooks/* ||
			git config --get-regexp '^hook\..*\.command$' 'hook-imp[l]' >/dev/null || return 1
	fi
}

audit() {
	if [ -x "$python" ] && [ -d "$package" ]; then
		# Without the first step, a json.py in the repository would be imported in place of Python's.
		"$python" -E -c 'import sys; sys.path[:] = filter(None, sys.path)
from aria_hooks.cli import run_and_exit; run_and_exit()' hook "$event" "$@"
		return
	fi
	if command -v aria-audit >/dev/null; then
		aria-audit hook "$event" "$@"
		return
	fi
	# `pre-commit clean` removed the environment. The runner rebuilds it, and we then repair this file.
	config=$(grep -lsE "^[^#]*id[\"']? *[:=] *[\"']?aria-audit([^a-z-]|\$)" $runner_configs | head -n 1)
	if [ -n "$config" ]; then
		export ARIA_AUDIT_EVENT="$event" ARIA_AUDIT_ARGUMENT="$1" ARIA_AUDIT_INPUT="$input"
		if [ -x "$runner" ]; then
			"$runner" $runner_arguments run aria-audit --files "$config"
			return
		fi
		for runner in pre-commit prek; do
			command -v $runner >/dev/null || continue
			$runner run aria-audit --files "$config"
			return
		done
	fi
	# A runner put this shim here, and its config no longer lists us.
	[ -n "$runner" ] && ! grep -qs aria-audit $runner_configs && return
	echo "aria-audit: not audited, because $python is gone. Install aria-audit again and run \`aria-audit install\`." >&2
}

run_chained() {
	if [ -x "$chained" ]; then
		"$chained" "$@"
	elif [ -d "$(git rev-parse --git-common-dir)/lfs" ] && command -v git-lfs >/dev/null; then
		git lfs pre-push "$@" # Git LFS adds its hook only to a free slot, and without it a push loses content
	fi
}

input= status=0
if [ "$event" = pre-push ] || { [ "$event" = reference-transaction ] && [ -x "$chained" ]; }; then
	input=$(cat)
	[ -z "$chained" ] || printf '%s' "${input:+$input
}" | run_chained "$@" || exit
elif [ "$event" = reference-transaction ]; then
	read -r input
elif [ -x "$chained" ]; then
	"$chained" "$@" || status=$?
	case $event in post-*) ;; *) [ $status = 0 ] || exit $status ;; esac
fi
if has_work "$@"; then
	printf '%s\n' "$input" | audit "$@" || exit
fi
[ $status = 0 ] || exit $status
# End of the shim. Lines that are added below run after it, and are kept.
