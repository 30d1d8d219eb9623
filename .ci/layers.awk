# Prints each line of the product that breaks the layering, and fails if there is one.
#
# The first file is docs/architecture.md, whose first table has the rooms. The second lists the
# sources, one path a line. A third may have the output of `nm -A` for the core's objects.

function complain(where, what) {
  print where ": " what
  failed = 1
}

# Fills `into` with the folders that a cell of the table names, and returns how many there are.
function folders_in(cell, into,    parts, i, n, count) {
  n = split(cell, parts, "`")
  for (i = 2; i <= n; i += 2) into[++count] = parts[i]
  return count
}

function read_room(row,    cells, own, named, i, j, room, other) {
  split(row, cells, "|")
  for (i = folders_in(cells[2], own); i > 0; --i) {
    room = own[i]
    rooms[room] = may_use[room, room] = may_use[room, public] = 1
    if (cells[4] ~ /[Aa]bove|[Cc]ore/) for (other in core) may_use[room, other] = 1
    if (cells[4] ~ /[Aa]bove/) core[room] = 1
    for (j = folders_in(cells[4], named); j > 0; --j) may_use[room, named[j]] = 1
  }
}

function folder_of(path) {
  return sub(/\/[^\/]*$/, "", path) ? path : ""
}

function room_of(path) {
  while (path != "" && !(path in rooms)) path = folder_of(path)
  return path
}

# The file that an #include means, if it is the project's. The includer's own folders come first.
function resolve(file, name,    folder, path) {
  for (folder = folder_of(file); folder != ""; folder = folder_of(folder)) {
    path = folder "/" name
    while (sub(/[^\/.]+\/\.\.\//, "", path)) continue
    if (path in files) return path
    if ((folder "/include/" name) in files) return folder "/include/" name
  }
  for (folder = 1; folder in search; ++folder)
    if ((search[folder] name) in files) return search[folder] name
  return ""
}

function check_include(where, file, room, name,    target) {
  target = resolve(file, name)
  if (target != "" && !((room, room_of(target)) in may_use))
    complain(where, room " may not use " target)
  else if (is_outside(room) && name ~ /^plait\/detail\//)
    complain(where, name " is no part of the API")
  else if (knows_no_back_end(file, room) && name ~ back_end)
    complain(where, "the core may not include the back end's header " name)
  else if (room == public && target == "" && name ~ /\./ && name !~ /^plait\// && name !~ back_end)
    complain(where, "a public header may not include " name)
}

function is_outside(room) {
  return room !~ /^(include|src|starpu)(\/|$)/
}

function knows_no_back_end(file, room) {
  return (room in core) || (room == public && file !~ back_end)
}

function check_file(file,    room, line, number, where, name) {
  room = room_of(file)
  if (room == "") return complain(file, "its folder is in no room of docs/architecture.md")
  while ((getline line < file) > 0) {
    where = file ":" ++number
    sub(/\/\/.*/, "", line)
    if (line ~ /^ *# *include *["<]/) {
      split(line, name, /["<>]/)
      check_include(where, file, room, name[2])
    } else if (knows_no_back_end(file, room) && line ~ /^ *# *(el)?if.*HAS_(CUDA|OPENCL|MPI)/) {
      complain(where, "the core may have no #if for a back end")
    } else if (is_outside(room)) {
      if (line ~ /plait::detail/) complain(where, "plait::detail is no part of the API")
    } else if (line ~ /(^|[^a-z_])((secure_)?getenv *\(|environ[^a-z_])/ && file !~ readers) {
      complain(where, "only src/base/settings.cpp and starpu/src/base/environment.cpp read " \
                      "the environment")
    }
  }
  close(file)
}

# A room could also declare a function that one below it defines, with no #include to show it.
function note_symbol(object, kind, symbol) {
  sub(/.*(UnifiedSource-|plait\.dir\/)/, "", object)
  sub(/[_\/].*/, "", object)
  if (kind == "U") needs["src/" object, symbol] = 1
  if (kind ~ /^[TDBR]$/) defined_in[symbol] = "src/" object
}

function check_symbols(    need, pair) {
  for (need in needs) {
    split(need, pair, SUBSEP)
    if ((pair[2] in defined_in) && !((pair[1], defined_in[pair[2]]) in may_use))
      complain(pair[1], "it may not use " pair[2] ", which " defined_in[pair[2]] " defines")
  }
}

BEGIN {
  public = "include/plait"
  back_end = "(^|/)(CL/|cuda|cub/|cublas|cusolver|nvrtc|nvtx|opencl|mpi[./])"
  readers = "^(src/base/settings|starpu/src/base/environment)\\.cpp$"
  split("include/ starpu/src/ src/ apps/ examples/ bench/ tests/", search, " ")
}

FILENAME == ARGV[1] && /^#/ && (public in rooms) { is_past_rooms = 1 }
FILENAME == ARGV[1] && /^\| `/ && !is_past_rooms { read_room($0) }
FILENAME == ARGV[2] { files[$0] = 1 }
FILENAME == ARGV[3] { note_symbol($1, $(NF - 1), $NF) }

END {
  # Tests may look inside anything.
  for (file in files) if (file !~ /(^|\/)(tests|testing)\/|_test\.cpp$|^docs\//) check_file(file)
  check_symbols()
  exit failed
}
