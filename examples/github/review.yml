# Reviews each pull request in CI, and fails unless the gate then passes.
#
# It needs the secret GEMINI_API_KEY, standing facts in the base (agy-review init),
# and three repository variables: AGY_REVIEW_MODEL, the Gemini model to ask;
# AGY_REVIEW_REPOSITORY, the OWNER/NAME of your copy of agy-review; and
# AGY_REVIEW_REF, the commit or tag of it to build.
name: agy-review in CI

on: pull_request

permissions:
  contents: write # to push receipts under refs/agy-review/

# A run that was cancelled could lose its REWORK, so a new one waits.
concurrency: agy-review-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the merge base is needed
      - name: Check that the variables are set
        # Without one, the next step would fetch the change under review and run that.
        if: vars.AGY_REVIEW_REPOSITORY == '' || vars.AGY_REVIEW_REF == ''
        run: |
          echo "set the variables AGY_REVIEW_REPOSITORY and AGY_REVIEW_REF" >&2
          exit 1
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.AGY_REVIEW_REPOSITORY }}
          ref: ${{ vars.AGY_REVIEW_REF }}
          path: .agy-review-action
          persist-credentials: false
      - uses: ./.agy-review-action
        with:
          gate: "false"
      - name: Review
        env:
          AGY_REVIEW_REVIEWER: gemini
          AGY_MODEL: ${{ vars.AGY_REVIEW_MODEL }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
        run: |
          # Fetch first: what has passed is not paid for again, and a REWORK is not re-rolled.
          status=0
          agy-review gate --fetch --json >"$RUNNER_TEMP/gate.json" || status=$?
          if [ "$status" != 1 ]; then exit "$status"; fi
          if ! grep -Eq '"state": *"(never-reviewed|changed-since-review)"' "$RUNNER_TEMP/gate.json"; then exit 0; fi
          if [ -z "$GEMINI_API_KEY" ]; then
            echo "this run has no API key, as for a fork or a bot, so it reviews nothing"
            exit 0
          fi
          status=0
          agy-review code --base "origin/$GITHUB_BASE_REF" --head HEAD --split --format github || status=$?
          agy-review receipts push # a REWORK too, and the batches that finished
          exit "$status"
      - name: Gate
        run: |
          agy-review gate
