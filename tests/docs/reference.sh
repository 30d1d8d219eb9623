#!/usr/bin/env bash
# Usage: reference.sh ROOT
# The reference must have every public name of the headers, and every PLAIT_ variable that the
# library reads.
set -euo pipefail
cd "$1"

# The names that the headers declare outside `detail` namespaces, private sections and the bodies
# of functions. This is no parser: it relies on clang-format's layout.
declared() {
  awk '
    FNR == 1 { hidden = in_type = is_private = 0 }
    /^namespace .*detail \{/ { hidden = FNR }
    /^\}  \/\/ namespace .*detail/ || (/^\}$/ && FNR == hidden + 2) { hidden = 0 }
    { sub(/ *\/\/.*/, ""); gsub(/\[\[[a-z_]+\]\] /, "") }
    hidden { next }
    /^#(define|cmakedefine)/ { print $2 }
    /^ (private|public):/ { is_private = /private/ }
    /^\};/ { in_type = is_private = 0 }
    is_private || /^#|^namespace|^(class|struct) [A-Za-z_]+;/ { next }
    /^(class|struct|enum class) / {
      print ($1 == "enum" ? $3 : $2)
      in_type = /\{$/
      is_private = /^class.*\{$/
      next
    }
    # A declaration starts at the margin of its scope, or after a constraint on the line before.
    {
      follows_constraint = constrained
      constrained = /^ *requires.*[^;{]$/
    }
    !follows_constraint && !(in_type ? /^  [A-Za-z_]/ : /^[A-Za-z]/) { next }
    /^ *(template|static_assert|friend|using std::)|operator/ { next }
    { sub(/requires\([^)]*\)/, ""); while (sub(/<[^<>]*>/, "")); }
    match($0, /[A-Za-z_][A-Za-z0-9_]*( = |[(;{[]| =$|,$)/) { print substr($0, RSTART, RLENGTH) }
  ' include/plait/*.hpp include/plait/*.cuh cmake/build.hpp.in | sed -E 's/[^A-Za-z0-9_].*//'
}

headers() { find include/plait -maxdepth 1 -type f -printf 'plait/%f\n'; }
variables() { grep -rhoE '"PLAIT_[A-Z_]+"' src | tr -d '"'; }

# Only code counts, since many names are common words.
listed=$(grep -hoE "\`[^\`]+\`" docs/api/*.md)
status=0 count=0
while read -r name; do
  ((++count))
  [[ $listed =~ [^A-Za-z0-9_]"$name"[^A-Za-z0-9_] ]] && continue
  echo "docs/api/ lacks \`$name\`"
  status=1
done < <({ declared && headers && variables; } | sort -u)
((count > 200)) || { echo "found only $count names: has the headers' layout changed?" && exit 1; }
exit $status
