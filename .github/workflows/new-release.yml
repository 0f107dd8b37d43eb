name: New CUDA release

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  issues: write

jobs:
  look:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make .venv/ready
      - id: look
        name: Look for a release after the pinned one
        run: |
          .venv/bin/cubind releases --newer > newer.txt
          echo "release=$(head --lines=1 newer.txt)" >> "$GITHUB_OUTPUT"
      - if: steps.look.outputs.release != ''
        name: Open an issue with what needs review
        env:
          RELEASE: ${{ steps.look.outputs.release }}
          GH_TOKEN: ${{ github.token }}
        run: |
          title="Support CUDA $RELEASE"
          gh issue list --state all --search "\"$title\" in:title" --json title --jq '.[].title' > titles.txt
          if grep --quiet --fixed-strings --line-regexp "$title" titles.txt; then exit 0; fi
          .venv/bin/cubind generate --cuda "$RELEASE" --out build/cubind > report.txt 2>&1 || true
          {
            echo "CUDA $RELEASE is published. Follow docs/upgrading.md. Generating for it says:"
            echo
            grep --invert-match --fixed-strings '%|' report.txt | sed 's/^/    /' > indented.txt || true
            head --bytes=60000 indented.txt
          } > body.md
          gh issue create --title "$title" --body-file body.md
