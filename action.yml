name: Pureplane diff
description: Says what a pull request lets in, in the Istio mesh and in RBAC, and fails if it opens something that nobody has accepted.
branding:
  icon: shield
  color: blue

inputs:
  path:
    description: The file or folder of manifests, from the root of the repository.
    default: .
  render:
    description: A command that prints the manifests, such as `helm template chart`. It runs in each state, instead of reading `path`.
    default: ""
  base:
    description: The commit to compare with.
    default: ${{ github.event.pull_request.base.sha }}
  accept:
    description: The file of reviewed fingerprints, if there is one.
    default: ""
  emulate:
    description: The release of Kyma's controller to predict, or `none`.
    default: "3.10"
  harmless:
    description: Objects that are not modelled and change no answer, as KIND/NAMESPACE/NAME, one on each line.
    default: ""
  sarif:
    description: A file to write a SARIF report to as well.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22

    - name: Build Pureplane
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npx -y pnpm@10 install --frozen-lockfile --ignore-scripts
        npx -y pnpm@10 exec tsup --no-dts --silent

    - name: Compare
      shell: bash
      env:
        MANIFESTS: ${{ inputs.path }}
        RENDER: ${{ inputs.render }}
        BASE: ${{ inputs.base }}
        ACCEPT: ${{ inputs.accept }}
        EMULATE: ${{ inputs.emulate }}
        HARMLESS: ${{ inputs.harmless }}
        SARIF: ${{ inputs.sarif }}
      run: |
        work=$(mktemp -d "$RUNNER_TEMP/pureplane.XXXXXX")
        git cat-file -e "${BASE:?Give the input base outside a pull request.}^{commit}" 2>/dev/null ||
          git fetch --no-tags --depth=1 origin "$BASE"
        git worktree add --detach "$work/base" "$BASE"
        trap 'git worktree remove --force "$work/base"' EXIT

        if [ -n "$RENDER" ]; then
          (cd "$work/base" && bash -eo pipefail -c "$RENDER") > "$work/base.yaml"
          bash -eo pipefail -c "$RENDER" > "$work/head.yaml"
          arguments=("$work/base.yaml" "$work/head.yaml")
        else
          # The pull request may be the one that adds the manifests.
          [ -e "$work/base/$MANIFESTS" ] || mkdir -p "$work/base/$MANIFESTS"
          arguments=("$work/base/$MANIFESTS" "$MANIFESTS")
        fi
        arguments+=(--emulate "$EMULATE")
        if [ -n "$ACCEPT" ]; then arguments+=(--accept "$ACCEPT"); fi
        while read -r name; do
          if [ -n "$name" ]; then arguments+=(--harmless "$name"); fi
        done <<< "$HARMLESS"

        compare() { node "$GITHUB_ACTION_PATH/dist/cli/main.js" diff "${arguments[@]}" "$@"; }
        # These two fail as the last does, which sets the step's result.
        compare --quiet --format markdown >> "$GITHUB_STEP_SUMMARY" 2>/dev/null || true
        if [ -n "$SARIF" ]; then compare --quiet --format sarif > "$SARIF" 2>/dev/null || true; fi
        compare
