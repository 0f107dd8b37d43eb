name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  review:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make .venv/ready
      - name: Put the review in the job summary
        env:
          BASE_SHA: ${{ github.event.pull_request.base.sha }}
          LINKS: ${{ github.server_url }}/${{ github.repository }}/blob/${{ github.sha }}/
        # A summary can hold 1 MiB. The artifact has all of it.
        run: |
          make --silent review BASE="$BASE_SHA" ARGS="--links $LINKS" > review.md
          head --bytes=1000000 review.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: review
          path: review.md
