# Checks the folder `policies` on each pull request, and posts what the change would mean.
# Copy it to .github/workflows/policies.yml. docs/guides/pull-requests.md says what to set.

name: Policies

on:
  pull_request:
    paths: [policies/**]

permissions:
  contents: read
  pull-requests: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install
        env:
          BEAMGATE_PACKAGE: ${{ vars.BEAMGATE_PACKAGE }}
        run: npm install --global "$BEAMGATE_PACKAGE"

      - name: Validate
        run: beamgate validate policies

      - name: Test
        run: find policies -name '*.test.yaml' -exec beamgate test {} +

      - name: Plan
        env:
          BEAMGATE_URL: ${{ vars.BEAMGATE_URL }}
          BEAMGATE_TOKEN: ${{ secrets.BEAMGATE_TOKEN }}
        run: beamgate plan -f policies --fail-on cut-off --format markdown > plan.md

      # Also if the plan has failed, since the comment then says why.
      - name: Comment
        if: ${{ !cancelled() && hashFiles('plan.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          test -s plan.md || echo 'Beamgate could not plan this change. See the log of the job.' > plan.md
          gh pr comment "$NUMBER" --body-file plan.md --edit-last --create-if-none
