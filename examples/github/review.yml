# Reviews what is uncovered in each pull request, posts the findings on it, and fails
# unless the gate then passes. After a "decided:" reply, re-run the job.
#
# It needs the secret GEMINI_API_KEY, standing facts and share_findings in the base
# (agy-review init), and three repository variables: AGY_REVIEW_MODEL, the model to ask;
# AGY_REVIEW_REPOSITORY, the OWNER/NAME of your copy of agy-review; and
# AGY_REVIEW_REF, the commit or tag of it to build.
name: agy-review in CI

on: pull_request

permissions:
  contents: write # to push receipts under refs/agy-review/, and to resolve threads
  pull-requests: write # to comment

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
          GITHUB_TOKEN: ${{ github.token }}
          PR: ${{ github.event.pull_request.number }}
        run: |
          # Fetch first: what has passed is not paid for again, and a REWORK is not re-rolled.
          agy-review receipts fetch
          if [ -z "$GEMINI_API_KEY" ]; then
            echo "this run has no API key, as for a fork or a bot, so it reviews nothing"
            exit 0
          fi
          status=0
          agy-review code --uncovered --pr "$PR" --format github || status=$?
          agy-review receipts push # a REWORK too, and the batches that finished
          exit "$status"
      - name: Publish
        continue-on-error: true # a fork's token is read-only, and the gate has the last word
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          agy-review publish
      - name: Gate
        run: |
          agy-review gate
