name: codexlint
description: Check OpenAI Codex configuration, annotate the findings and upload them to code scanning.
branding:
  icon: shield
  color: gray-dark

inputs:
  paths:
    description: The folders or files to check, one on each line.
    default: .
  as:
    description: "What the folders stand for: `home` or `project`. By default codexlint judges by their contents."
  fail-on:
    description: "The least severity that fails the step: `error`, `warning`, `note` or `never`."
    default: warning
  codex-version:
    description: The Codex release to check for. By default the one in codexlint.toml, or the newest known.
  baseline:
    description: A baseline file, whose findings are left out. In a comparison it applies only to the SARIF log.
  base:
    description: >-
      A revision to compare with, so that only new findings and looser changes fail the step. By default the base of
      the pull request or merge queue entry, if there is one. `none` turns the comparison off.
  config:
    description: A codexlint.toml that the checked tree cannot override.
  system-dir:
    description: A folder that stands for /etc/codex, with your managed configuration and requirements.
  ignore:
    description: Checks to leave out, separated by commas.
  audit:
    description: "`true` to report what only a security review needs, too."
    default: "false"
  no-ignores:
    description: "`true` to disregard the tree's own ignore comments and settings."
    default: "false"
  upload-sarif:
    description: "`true` to upload to code scanning, which needs the permission `security-events: write`."
    default: "true"
  category:
    description: The code scanning category. Each upload for one commit needs its own.
    default: codexlint

outputs:
  sarif-file:
    description: The path of the SARIF log.
    value: ${{ steps.check.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"

    - id: install
      name: Install codexlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/codexlint.XXXXXX")
        # Without -I, a venv.py in the checked repository would run.
        "$PYTHON" -I -m venv "$folder"
        bin=$folder/bin
        if [[ $RUNNER_OS == Windows ]]; then bin=$folder/Scripts; fi
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "codexlint=$bin/codexlint" >>"$GITHUB_OUTPUT"

    - id: base
      name: Find the base
      shell: bash
      env:
        INPUT_BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        base=${INPUT_BASE:-$EVENT_BASE}
        if [[ -z $base || $base == none ]]; then exit 0; fi
        if [[ -z $INPUT_BASE ]]; then
          # A pull request is checked out merged into its branch, which may have moved on since the event.
          parents=$(git cat-file commit HEAD | sed -n '/^$/,$d; s/^parent //p')
          if [[ $parents == *$'\n'"$EVENT_HEAD" ]]; then base=${parents%%$'\n'*}; fi
        fi
        if ! commit=$(git rev-parse --quiet --verify --end-of-options "$base^{commit}"); then
          if ! git fetch --quiet --no-tags --depth=1 --end-of-options origin "$base"; then
            echo "::error::codexlint cannot fetch the base. Check out with fetch-depth: 0."
            exit 2
          fi
          commit=$(git rev-parse --verify 'FETCH_HEAD^{commit}')
        fi
        echo "commit=$commit" >>"$GITHUB_OUTPUT"

    - id: check
      name: Check
      shell: bash
      env:
        CODEXLINT: ${{ steps.install.outputs.codexlint }}
        BASE: ${{ steps.base.outputs.commit }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_AS: ${{ inputs.as }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CODEX_VERSION: ${{ inputs.codex-version }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SYSTEM_DIR: ${{ inputs.system-dir }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_AUDIT: ${{ inputs.audit }}
        INPUT_NO_IGNORES: ${{ inputs.no-ignores }}
      run: |
        scratch=$(mktemp -d "$RUNNER_TEMP/codexlint.XXXXXX")

        # A change must not set the terms of its own check: where it touches a path, use the base's copy.
        from_base() {
          local changed=0
          if [[ -n $BASE ]]; then git diff --quiet "$BASE" HEAD -- "$1" 2>/dev/null || changed=$?; fi
          if [[ $changed != 1 ]]; then printf '%s' "$1"; return; fi
          local path=${1#"$PWD"/}
          mkdir -p "$scratch/base"
          if ! git archive "$BASE" -- "$path" | tar -x -C "$scratch/base"; then
            echo "::error::The file given as config or system-dir is not in the base. Merge it first." >&2
            return 2
          fi
          printf '%s' "$scratch/base/$path"
        }

        shared=(--allow-empty)
        if [[ -n $BASE ]]; then shared+=("--base=$BASE"); fi
        if [[ -n $INPUT_AS ]]; then shared+=("--as=$INPUT_AS"); fi
        if [[ -n $INPUT_CODEX_VERSION ]]; then shared+=("--codex-version=$INPUT_CODEX_VERSION"); fi
        if [[ -n $INPUT_SYSTEM_DIR ]]; then
          system_dir=$(from_base "$INPUT_SYSTEM_DIR")
          shared+=("--system-dir=$system_dir")
        fi
        options=("${shared[@]}" "--fail-on=$INPUT_FAIL_ON")
        if [[ -n $INPUT_CONFIG ]]; then
          config=$(from_base "$INPUT_CONFIG")
          options+=("--config=$config")
        fi
        if [[ -n $INPUT_IGNORE ]]; then options+=("--ignore=$INPUT_IGNORE"); fi
        if [[ $INPUT_AUDIT == true ]]; then options+=(--audit); fi
        if [[ $INPUT_NO_IGNORES == true ]]; then options+=(--no-ignores); fi
        paths=()
        while IFS= read -r path; do
          if [[ $path == -* ]]; then path=./$path; fi
          if [[ -n $path ]]; then paths+=("$path"); fi
        done <<<"${INPUT_PATHS:-.}"

        baseline=${INPUT_BASELINE:+--baseline=$INPUT_BASELINE}
        sarif=$scratch/codexlint.sarif
        status=0
        "$CODEXLINT" check --format=sarif --output="$sarif" ${baseline:+"$baseline"} "${options[@]}" "${paths[@]}" ||
          status=$?
        if [[ ! -s $sarif ]]; then exit "$status"; fi
        echo "sarif-file=$sarif" >>"$GITHUB_OUTPUT"

        if [[ -n $BASE ]]; then
          baseline= # the change could have added its own findings to it
          for path in "${paths[@]}"; do
            "$CODEXLINT" diff --format=markdown "${shared[@]}" "$path" >>"$GITHUB_STEP_SUMMARY" || [[ $? == 1 ]] ||
              echo "codexlint could not compare everything with the base: see the log." >>"$GITHUB_STEP_SUMMARY"
          done
        fi
        "$CODEXLINT" check --format=github ${baseline:+"$baseline"} "${options[@]}" "${paths[@]}"

    - name: Upload to code scanning
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        category: ${{ inputs.category }}
