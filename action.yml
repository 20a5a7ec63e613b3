name: xldiff review
description: Lists what a pull request or a push changed in Excel workbooks, as a comment and in the job's summary.

inputs:
  range:
    description: The commits to review, as git diff takes them. By default those of the pull request or the push.
    default: ""
  fail-on:
    description: Flags and categories that fail the job, such as formula_overwritten,vba; or any.
    default: ""
  redact:
    description: Whether to hide values, labels and code, for a repo whose pull requests more people can read than its workbooks.
    default: "false"
  comment:
    description: Whether to post the review on the pull request. That needs pull-requests write permission.
    default: "true"
  token:
    description: The token that posts the comment.
    default: ${{ github.token }}
  version:
    description: The release whose binary to use, such as v0.2.0. By default the tag at which the action is used.
    default: ""
  sha256:
    description: The SHA-256 that the release's archive must have. By default the one that the release lists.
    default: ""

outputs:
  review:
    description: The path of the Markdown file.
    value: ${{ steps.review.outputs.path }}

runs:
  using: composite
  steps:
    - id: range
      shell: bash
      env:
        RANGE: ${{ inputs.range }}
        BASE_SHA: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        range=$("$GITHUB_ACTION_PATH/scripts/action-range")
        echo "range=$range" >>"$GITHUB_OUTPUT"
    - id: download
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        VERSION: ${{ inputs.version || github.action_ref }}
        SHA256: ${{ inputs.sha256 }}
      run: '"$GITHUB_ACTION_PATH/scripts/action-download"'
    - id: source
      if: steps.download.outputs.found != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "hash=$(find Cargo.* functions shared -type f | sort | xargs cat | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
    - id: cache
      if: steps.download.outputs.found != 'true'
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/xldiff
        key: xldiff-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.download.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --no-default-features --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/xldiff"
    - id: review
      shell: bash
      env:
        RANGE: ${{ steps.range.outputs.range }}
        FAIL_ON: ${{ inputs.fail-on }}
        REDACT: ${{ inputs.redact }}
        COMMENT: ${{ inputs.comment }}
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        review=$RUNNER_TEMP/xldiff-review.md
        status=0
        # Anything but a clear no hides the values.
        [[ $REDACT == false ]] && redact=() || redact=(--redact)
        "$RUNNER_TEMP/xldiff/bin/xldiff" review "${redact[@]}" --fail-on="$FAIL_ON" --output="$review" -- "$RANGE" || status=$?
        [[ -s $review ]] || exit "$status"
        echo "path=$review" >>"$GITHUB_OUTPUT"
        cat "$review" >>"$GITHUB_STEP_SUMMARY"
        if [[ $COMMENT == true && -n $PULL_REQUEST ]]; then
          issues=repos/$GITHUB_REPOSITORY/issues
          post() {
            earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
              --jq '.[] | select(.body | startswith("<!-- xldiff review -->")) | .id' | tail -n 1)
            if [[ -n $earlier ]]; then
              gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$review"
            elif ! grep -qx 'No workbook changed.' "$review"; then
              gh api --silent "$issues/$PULL_REQUEST/comments" --field "body=@$review"
            fi
          }
          # A fork's token cannot comment.
          post || echo "::warning::The review could not be posted; it is in the job's summary."
        fi
        exit "$status"
