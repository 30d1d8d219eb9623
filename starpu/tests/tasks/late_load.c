/* Loads the library as a plug-in or a Python module does, which leaves it little static TLS. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc == 2 && dlopen(argv[1], RTLD_NOW) != NULL) return 0;
  fprintf(stderr, "%s\n", argc == 2 ? dlerror() : "name the library");
  return 1;
}
