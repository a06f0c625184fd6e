# Spreads the review of a large pull request over four machines, and joins their
# receipts in one gate.
#
# It needs the secret GEMINI_API_KEY, standing facts in the base (agy-review init),
# and three repository variables: AGY_REVIEW_MODEL, the Gemini model to ask;
# AGY_REVIEW_REPOSITORY, the OWNER/NAME of your copy of agy-review; and
# AGY_REVIEW_REF, the commit or tag of it to build.
name: agy-review in shards

on: pull_request

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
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
      - name: Review one share
        env:
          AGY_REVIEW_REVIEWER: gemini
          AGY_MODEL: ${{ vars.AGY_REVIEW_MODEL }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          agy-review code --base "origin/$GITHUB_BASE_REF" --head HEAD --shard "$SHARD" --format github
      - name: Export the receipts
        if: ${{ !cancelled() }}
        run: |
          agy-review receipts export --dir "$RUNNER_TEMP/receipts"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: receipts-${{ matrix.shard }}-${{ github.run_attempt }}
          path: ${{ runner.temp }}/receipts
          if-no-files-found: ignore # a small change leaves some shards no batch

  gate:
    needs: shard
    if: always() # a required check that is skipped counts as passed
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
      - uses: actions/download-artifact@v4
        with:
          pattern: receipts-*
          path: ${{ runner.temp }}/receipts
      - name: Gate
        run: |
          mkdir -p "$RUNNER_TEMP/receipts"
          agy-review gate --fetch --receipts "$RUNNER_TEMP/receipts"
