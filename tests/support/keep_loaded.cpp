// LeakSanitizer can suppress a library's leaks only while it is loaded, and MPI_Finalize unloads
// Open MPI's components.
extern "C" [[gnu::weak, gnu::visibility("default")]] int dlclose(void* /*library*/) noexcept {
  return 0;
}
