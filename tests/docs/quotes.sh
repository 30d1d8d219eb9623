#!/usr/bin/env bash
# Usage: quotes.sh PAGE LANGUAGES FILE...
# Each of the page's code blocks in those languages must be a run of whole lines from one of the
# files. Indentation aside, no byte may differ.
set -euo pipefail
page=$1 languages=$2
shift 2

awk -v page="$page" -v fence="^\`\`\`($languages)\$" '
  { sub(/^ +/, "") }
  FILENAME != page { text = text (FNR == 1 ? "\n\f\n" : "") $0 "\n"; next }
  start && /^```/ {
    if (!index(text, block)) { print page ":" start ": no source file has this block"; failed = 1 }
    start = 0
  }
  start { block = block $0 "\n" }
  $0 ~ fence { start = FNR; block = "\n"; ++blocks }
  END { exit failed || !blocks }' "$@" "$page"
