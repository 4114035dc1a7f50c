- id: memento-check
  name: memento check
  description: Refuse a commit that would break the project's memory or controls.
  entry: memento check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
