name: memento

on:
  pull_request:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  memento:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    env:
      MEMENTO_SOURCE: "git+https://example.com/memento"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install memento
        run: python -m pip install -- "$MEMENTO_SOURCE"
      # `memento-hook wired ci` fails once this workflow's control is retired.
      - name: Check the memory
        if: github.event_name == 'pull_request'
        working-directory: "."
        run: if memento-hook wired ci; then memento check; fi
      - name: Report on the controls
        if: github.event_name != 'pull_request'
        working-directory: "."
        run: if memento-hook wired ci; then memento report --format github --fail-on overdue,failing; fi
