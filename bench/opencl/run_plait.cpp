#include <vector>

#include <plait/plait.hpp>

#include "sides.hpp"

namespace bench {

void run_plait(const Trial& trial) {
  plait::Runtime rt({.model_directory = ""});
  std::vector<plait::Data<std::uint64_t>> handles;
  handles.reserve(trial.cells.size());
  for (auto& cell : trial.cells) handles.push_back(rt.data(cell));
  const plait::Kernel kernel("mix", plait::opencl::Program(mix_source).kernel(mix_name));
  const plait::TaskOptions options{.on = plait::opencl::device(trial.device)};
  trial.measure([&] {
    trial.for_each_task([&](std::size_t cell, std::uint64_t id) {
      rt.submit(options, kernel, handles[cell].update(), id);
    });
    rt.drain();
  });
  rt.wait();
}

_cl_device_id* device_id(int device) {
  _cl_device_id* id = nullptr;
  plait::Runtime rt({.model_directory = ""});
  rt.submit(
      {.on = plait::opencl::device(device)},
      plait::opencl::impl([&](plait::opencl::Context& context) { id = context.device_id(); }));
  rt.wait();
  return id;
}

}  // namespace bench
