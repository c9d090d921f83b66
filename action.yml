name: tfpayload
description: Check Terraform's boot payloads, SSH keys, certificates and policies
inputs:
  path:
    description: The folder to check
    default: .
  format:
    description: The output format. `github` annotates the pull request
    default: github
  output:
    description: A file to write the report to, in place of the log
    default: ""
  args:
    description: More flags, separated by spaces
    default: ""
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        # An earlier step of the job may have used another version of this action.
        rm -rf "$RUNNER_TEMP/tfpayload"
        scripts/fetch-release.sh "$RUNNER_TEMP/tfpayload/bin"
        if [ ! -x "$RUNNER_TEMP/tfpayload/bin/tfpayload" ]; then echo "build=true" >> "$GITHUB_OUTPUT"; fi
        echo "digest=$(scripts/source-digest.sh)" >> "$GITHUB_OUTPUT"
    # Restored and saved in separate steps, so that a run with findings still fills the cache.
    - id: cache
      if: steps.source.outputs.build
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tfpayload
        key: tfpayload-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.source.outputs.build && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/tfpayload"
    - if: steps.source.outputs.build && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tfpayload
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        SCANNED: ${{ inputs.path }}
        FORMAT: ${{ inputs.format }}
        OUTPUT: ${{ inputs.output }}
        ARGS: ${{ inputs.args }}
      run: |
        read -ra flags <<< "$ARGS"
        if [ -n "$OUTPUT" ]; then exec > "$OUTPUT"; fi
        "$RUNNER_TEMP/tfpayload/bin/tfpayload" --format "$FORMAT" "${flags[@]}" -- "$SCANNED"
