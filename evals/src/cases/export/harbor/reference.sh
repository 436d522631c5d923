# Makes the named paths of the working folder as the reference has them. With none, all that it changes.
set -euo pipefail
patch=$(dirname "$0")/reference.diff
scratch=$(mktemp -d)
export GIT_INDEX_FILE=$scratch/index
git read-tree refs/case/start
if [ -f "$patch" ] && git apply --cached --whitespace=nowarn "$patch"; then
  tree=$(git write-tree)
  git read-tree refs/case/start
else
  [ -n "$commit" ]
  git clone --quiet --mirror -- "$address" "$scratch/clone"
  export GIT_ALTERNATE_OBJECT_DIRECTORIES=$scratch/clone/objects
  tree=$(git -C "$scratch/clone" rev-parse --verify --end-of-options "$commit^{tree}")
fi
if [ $# -gt 0 ]; then printf '%s\0' "$@"; else git diff-tree -r --name-only -z refs/case/start "$tree"; fi |
  xargs -0 -r git --literal-pathspecs restore --source="$tree" --worktree --
rm -rf "$scratch"
