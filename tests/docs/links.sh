#!/usr/bin/env bash
# Usage: links.sh ROOT
# Every relative link in the manual must name a file, and a heading if it has an anchor.
set -euo pipefail
cd "$1"
shopt -s globstar
pages=(README.md CHANGELOG.md docs/**/*.md)

# Prints each line outside code blocks, behind its page and number.
prose() {
  awk '/^ *```/ { code = !code; next } !code { print FILENAME, FNR, $0 }' "${pages[@]}"
}

# As GitHub makes them.
declare -A anchors
while read -r page _ _ heading; do
  heading=${heading,,}
  heading=${heading//[^a-z0-9 _-]/}
  anchors[$page#${heading// /-}]=1
done < <(prose | grep -E '^[^ ]+ [0-9]+ #+ ')

links() {
  prose | awk '{
    page = $1; line = $2
    gsub(/`[^`]*`/, "")
    for (; match($0, /\]\([^)]+\)/); $0 = substr($0, RSTART + RLENGTH))
      print page, line, substr($0, RSTART + 2, RLENGTH - 3)
  }'
}

status=0 count=0
while read -r page line link; do
  [[ $link == *://* ]] && continue
  ((++count))
  file=${link%%#*}
  target=$page
  [[ -z $file ]] || target=$(realpath -ms --relative-to=. "./$page/../$file")
  if [[ ! -e $target ]] || [[ $link == *#* && -z ${anchors[$target#${link#*#}]:-} ]]; then
    echo "$page:$line: $link leads nowhere"
    status=1
  fi
done < <(links)
((count > 0)) && exit $status
