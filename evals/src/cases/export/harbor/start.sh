# Makes the working folder a repository with the commit's own history, no later commit and no remote.
set -eu
here=$(dirname "$0")
clone=$(mktemp -d)
git clone --quiet --mirror -- "$address" "$clone"
hash=$(git -C "$clone" rev-parse --verify --end-of-options "$commit^{commit}")
git init --quiet
git -c protocol.version=2 fetch --quiet --no-tags --update-shallow --no-write-fetch-head -- "$clone" "$hash"
rm -rf "$clone"
git checkout --quiet -B main "$hash"

if [ -f "$here/setup.sh" ]; then bash "$here/setup.sh"; fi

# The start's patch is not committed. Its tree is kept, since the reference builds on it.
export GIT_INDEX_FILE=.git/start-index
git read-tree "$hash"
if [ -f "$here/start.diff" ]; then git apply --cached --whitespace=nowarn "$here/start.diff"; fi
tree=$(git write-tree)
git update-ref refs/case/start "$tree"
git diff-tree -r --name-only -z "$hash" "$tree" | {
  git read-tree "$hash"
  xargs -0 -r git --literal-pathspecs restore --source="$tree" --worktree --
}
rm "$GIT_INDEX_FILE"
