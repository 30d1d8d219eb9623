#include <plait/plait.hpp>

extern "C" void plugin_submit(plait::Runtime& rt) {
  rt.submit([] {});
}

extern "C" void plugin_wait(plait::Runtime& rt) { rt.wait(); }
