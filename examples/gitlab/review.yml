# Reviews what is uncovered in each merge request, posts the findings on it, and fails
# unless the gate then passes. After a "decided:" reply, retry the job.
#
# It needs standing facts and share_findings in the target (agy-review init), and these
# CI/CD variables, not protected, or a merge request's pipeline will not see them:
#   AGY_REVIEW_URL, AGY_REVIEW_REF  your copy of agy-review, and the commit to build
#   AGY_MODEL, GEMINI_API_KEY       the model to ask, and its key (masked)
#   GITLAB_TOKEN                    an access token with the Developer role, and the
#                                   scopes api and write_repository (masked)
# Without the key and the token, it only runs the gate.
agy-review:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # A run that was cancelled could lose its REWORK, so a new one waits.
  interruptible: false
  resource_group: agy-review-$CI_MERGE_REQUEST_IID
  variables:
    GIT_DEPTH: "0" # the merge base is needed
    AGY_REVIEW_REVIEWER: gemini
  before_script:
    - git clone --quiet "$AGY_REVIEW_URL" /tmp/agy-review
    - git -C /tmp/agy-review checkout --quiet "$AGY_REVIEW_REF"
    - go build -C /tmp/agy-review -o /usr/local/bin/ ./cmd/agy-review
  script:
    - |
      # The target's tip holds the policy. In a fork, origin's branch is not that one.
      target=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
      if [ "$CI_PROJECT_URL" = "$CI_MERGE_REQUEST_PROJECT_URL" ]; then
        git fetch origin "+refs/heads/$target:refs/remotes/origin/$target"
      else
        git fetch "$CI_MERGE_REQUEST_PROJECT_URL.git" "+refs/heads/$target:refs/remotes/upstream/$target"
      fi

      # Fetch first: what has passed is not paid for again, and a REWORK is not re-rolled.
      agy-review receipts fetch
      if [ -n "$GEMINI_API_KEY" ] && [ -n "$GITLAB_TOKEN" ]; then
        status=0
        agy-review code --uncovered --pr "$CI_MERGE_REQUEST_IID" || status=$?
        # A REWORK goes too. The job's own token cannot push, and this one stays off the disk.
        GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.origin.pushurl \
          GIT_CONFIG_VALUE_0="${CI_PROJECT_URL/https:\/\//https://oauth2:$GITLAB_TOKEN@}.git" \
          agy-review receipts push
        [ "$status" = 0 ] || exit "$status"
      fi
      if [ -n "$GITLAB_TOKEN" ]; then
        agy-review publish || echo "nothing more was published; the gate has the last word"
      fi
      agy-review gate
