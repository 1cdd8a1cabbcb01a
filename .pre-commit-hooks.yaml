# ast-grep-py has no wheels for Python 3.15 on Linux or Windows, and building it takes a Rust toolchain.
- id: aria-audit
  name: aria-audit
  description: Audits every merge, and blocks it on a Critical finding.
  entry: aria-audit runner aria-audit --
  language: python
  language_version: python3.14
  stages: [pre-commit, pre-merge-commit, post-merge, manual]
  always_run: true
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: aria-audit-post-commit
  name: aria-audit (after each commit)
  description: Reports on each commit and on changed specs. A FAIL blocks the next push.
  entry: aria-audit runner aria-audit-post-commit
  language: python
  language_version: python3.14
  stages: [post-commit]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: aria-audit-pre-push
  name: aria-audit (before a push)
  description: Audits the commits that the remote lacks, and blocks the push on a Critical finding.
  entry: aria-audit runner aria-audit-pre-push
  language: python
  language_version: python3.14
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: aria-audit-commit
  name: aria-audit (before each commit)
  description: Audits the staged change, and blocks the commit on a Critical finding.
  entry: aria-audit runner aria-audit-commit
  language: python
  language_version: python3.14
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
