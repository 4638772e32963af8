# Weir is built from source. Set the repository variable WEIR_REPOSITORY to the
# OWNER/NAME of your copy and, if that is private, the secret WEIR_TOKEN.
name: Docs budget
on: pull_request
permissions:
  contents: read
jobs:
  budget:
    runs-on: ubuntu-latest
    steps:
      - if: vars.WEIR_REPOSITORY == ''
        run: echo "::error::Set the repository variable WEIR_REPOSITORY" && exit 1
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.WEIR_REPOSITORY }}
          token: ${{ secrets.WEIR_TOKEN || github.token }}
          path: .weir-source
      - uses: actions/setup-go@v5
        with:
          go-version-file: .weir-source/go.mod
          cache-dependency-path: .weir-source/go.sum
      - run: go install -C .weir-source ./cmd/weir
      - name: Check the budget
        run: |
          weir budget --base "origin/$GITHUB_BASE_REF" --ratchet --markdown >> "$GITHUB_STEP_SUMMARY" || true
          weir budget --base "origin/$GITHUB_BASE_REF" --ratchet --github
