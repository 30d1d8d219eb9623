// The ends of the checking macros in starpu_util.h and starpu_thread_util.h.

#include <starpu_thread_util.h>

#include <cstdarg>
#include <cstdio>

namespace {

/// The caller holds stderr's lock, so that messages of several threads do not mix.
[[noreturn]] void finish(const char* format, std::va_list arguments) {
  if (*format != '\0') std::fputs(": ", stderr);
  vfprintf(stderr, format, arguments);
  std::fputc('\n', stderr);
  abort();
}

void begin(const char* function, const char* file, int line) {
  flockfile(stderr);
  fprintf(stderr, "[starpu] %s (%s:%d): ", function, file, line);
}

}  // namespace

void plait_starpu_abort(const char* function, const char* file, int line, const char* what,
                        const char* format, ...) {
  begin(function, file, line);
  std::fputs(what, stderr);
  std::va_list arguments;
  va_start(arguments, format);
  finish(format, arguments);
}

void plait_starpu_wrong_status(const char* function, const char* file, int line, long got,
                               long wanted, const char* format, ...) {
  begin(function, file, line);
  fprintf(stderr, "got %ld (%s) instead of %ld", got, strerror(static_cast<int>(labs(got))),
          wanted);
  std::va_list arguments;
  va_start(arguments, format);
  finish(format, arguments);
}

int plait_starpu_check_thread_call(const char* function, const char* file, int line,
                                   const char* call, int status, int allowed) {
  if (status == 0 || status == allowed) return status;
  plait_starpu_abort(function, file, line, call, "%s", strerror(status));
}
