# Follows pi: moves the project to the latest release, runs the kit, and opens a
# pull request whose body is the diff. docs/upgrading.md says how to review one.
name: Bump pi

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
    inputs:
      version:
        description: The release of pi to move to
        default: latest

concurrency: bump

permissions:
  contents: read

jobs:
  # Reads the release and runs none of its code.
  bump:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    outputs:
      version: ${{ steps.bump.outputs.version }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Bump, regenerate and run the kit
        id: bump
        env:
          VERSION: ${{ inputs.version || 'latest' }}
        run: |
          out=$RUNNER_TEMP/bump
          mkdir "$out"
          go build -o "$RUNNER_TEMP/pikit" ./cmd/pikit
          pikit() { "$RUNNER_TEMP/pikit" "$@"; }
          if ! pikit spec bump --markdown -- "$VERSION" >"$out/body.md"; then
            pikit spec bump --dry-run --markdown -- "$VERSION" >>"$GITHUB_STEP_SUMMARY"
            exit 1
          fi
          cat "$out/body.md" >>"$GITHUB_STEP_SUMMARY"
          git add --all
          if ! git diff --cached --binary --exit-code >"$out/bump.patch"; then
            echo "version=$(pikit spec releases --json | jq --raw-output .pinned)" >>"$GITHUB_OUTPUT"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: bump
          path: ${{ runner.temp }}/bump

  # Runs the new release, and so gets no right to write.
  real-pi:
    needs: bump
    if: needs.bump.outputs.version
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      ADAPTER: conformance/adapters/upstream
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: bump
          path: ${{ runner.temp }}/bump
      - name: Run the kit against real pi
        run: |
          git apply "$RUNNER_TEMP/bump/bump.patch"
          npm install --prefix "$ADAPTER" --no-package-lock --legacy-peer-deps --ignore-scripts
          go run ./cmd/pikit conform --profile upstream -- node "$ADAPTER/main.ts"
          go run ./cmd/pikit conform --cli -- "$ADAPTER/node_modules/.bin/pi"

  propose:
    needs: [bump, real-pi]
    if: ${{ !cancelled() && needs.bump.outputs.version }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: bump
          path: ${{ runner.temp }}/bump
      - name: Open the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          VERSION: ${{ needs.bump.outputs.version }}
          REAL_PI: ${{ needs.real-pi.result }}
          RUN: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: |
          branch=bump/pi-$VERSION
          if git ls-remote --exit-code --heads origin "$branch"; then
            echo "$branch exists already, and may hold a person's edits."
            exit 0
          fi
          git switch --create "$branch"
          git apply --index "$RUNNER_TEMP/bump/bump.patch"
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message "Move to pi $VERSION"
          git push origin "$branch"
          {
            printf 'The kit against real pi: %s. [The run](%s) has the whole report.\n\n' "$REAL_PI" "$RUN"
            head --bytes 60000 "$RUNNER_TEMP/bump/body.md" # GitHub limits a body's length
          } | gh pr create --head "$branch" --title "Move to pi $VERSION" --body-file -
