- id: agy-review-gate
  name: agy-review gate
  description: Refuse a push whose change is not covered by receipts; otherwise push the receipts too.
  entry: agy-review hook pre-push --pre-commit
  language: golang
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
