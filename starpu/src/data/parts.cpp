#include "data/parts.hpp"

#include <cstdlib>

#include "data/dense.hpp"
#include "data/reduction.hpp"
#include "data/values.hpp"
#include "runtime/handles.hpp"

namespace plait::starpu {
namespace {

void describe_part(Datum& whole, Datum& part, starpu_data_filter& filter, unsigned id,
                   unsigned count) {
  const starpu_data_interface_ops& ops = *part.ops;
  if (ops.interfaceid >= STARPU_MAX_INTERFACE_ID || (part.has(boxed) && ops.interfaceid < 0)) {
    for (unsigned node = 0; node < STARPU_MAXNODES; ++node)
      filter.filter_func(whole.interface_on(node), part.interface_on(node), &filter, id, count);
    return;
  }
  // For one of Plait's own interfaces, the other nodes follow from main memory.
  InterfaceBytes host = part.clone(nullptr);
  std::memcpy(host.data(), &ops.interfaceid, sizeof ops.interfaceid);
  filter.filter_func(whole.interface_on(STARPU_MAIN_RAM), host.data(), &filter, id, count);
  ops.register_data_handle(&part, STARPU_MAIN_RAM, host.data());
  if (ops.interfaceid != STARPU_NDIM_INTERFACE_ID) return;
  starpu_ndim_interface array{};
  std::memcpy(&array, host.data(), sizeof array);
  std::free(array.nn);
  std::free(array.ldn);
}

}  // namespace

std::vector<starpu_data_handle_t> make_parts(const char* call, Datum& whole,
                                             starpu_data_filter* filter) {
  if (filter == nullptr || filter->filter_func == nullptr)
    misuse(call, "the filter has no filter_func");
  const unsigned count =
      filter->get_nchildren != nullptr ? filter->get_nchildren(filter, &whole) : filter->nchildren;
  if (count == 0) misuse(call, "the filter makes no part");
  whole.back_for_good();
  if (!whole.has(read_only)) part_from_twin(whole);

  std::vector<std::unique_ptr<Datum>> parts;
  std::vector<detail::ViewBytes> views;
  for (unsigned i = 0; i < count; ++i) {
    starpu_data_interface_ops* const ops =
        filter->get_child_ops != nullptr ? filter->get_child_ops(filter, i) : whole.ops;
    starpu_data_register_ops(ops);
    views.push_back(
        empty_view(*parts.emplace_back(std::make_unique<Datum>(*ops, whole.home, &whole))));
  }
  // Parts with shadows overlap, so the core must not check them.
  auto nodes = detail::share(*whole.node).partition(views.data(), count, true);

  std::vector<starpu_data_handle_t> handles;
  for (unsigned i = 0; i < count; ++i) {
    Datum& part = *parts[i];
    part.node = nodes[i].detach();
    part.node->keepsake = std::move(parts[i]);
    part.node->reducer = part.reducer = whole.reducer;
    part.write_through = whole.write_through;
    part.swap = whole.swap;
    // The first write to a part must reach a whole that is pristine.
    part.quirks |= whole.quirks & (maybe_blank | loose | mirrored | read_only | pristine);
    describe_part(whole, part, *filter, i, count);
    finish_enrolling(part);
    handles.push_back(&part);
  }
  return handles;
}

void drop_parts(const char* call, Datum& whole, std::span<const starpu_data_handle_t> parts) {
  for (starpu_data_handle_t part : parts) announce_end(call, datum(call, part));
  for (starpu_data_handle_t part : parts) const detail::Handle last(part->node);
  std::vector<std::unique_ptr<detail::Node>> dead;
  detail::Batch batch(*whole.node->core);
  dead = drop_unused_partitions(batch, *whole.node);
}

}  // namespace plait::starpu
