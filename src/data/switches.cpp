#include "data/switches.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "data/overlay.hpp"

namespace plait::detail {
namespace {

using Side = std::span<const Use>;

bool borrows(Side side, Side from) {
  const Copies* const copies = side.front().node->copies.get();
  return copies != nullptr && copies->borrowed &&
         copies->borrowed->lenders.front() == from.front().node;
}

std::optional<unsigned> first_holder(Side side) {
  for (const Use& use : side)
    if (const auto holder = Coherence::sole_holder(*use.node)) return holder;
  return std::nullopt;
}

/// The copies are not worth an eviction, which may cost as much as they save.
bool find_room(Side uses, Site& site) {
  const auto lacks = [&](const Use& use) { return !Coherence::replica(*use.node, site.id); };
  std::size_t missing = 0;
  for (const Use& use : uses) missing += lacks(use) ? use.node->bytes() : 0;
  return site.memory.will_fit(missing) &&
         std::all_of(uses.begin(), uses.end(), [&](const Use& use) {
           return !lacks(use) || site.memory.create(*use.node) != nullptr;
         });
}

/// Following a writer in its queue needs no event, and holds up no upload.
Queue queue_behind(Side side, const Site& site) {
  Queue queue = first_compute_queue;
  for (const Use& use : side)
    if (const Mark& written = Coherence::replica(*use.node, site.id)->written;
        written.queue >= first_compute_queue &&
        !site.timeline.reached(written.queue, written.ticket))
      queue = written.queue;
  return queue;
}

void enqueue_copies(Side uses, std::span<const Overlay> overlays, Site& site, Queue queue) {
  const auto memory_of = [&](const Node& node) {
    return static_cast<std::byte*>(Coherence::replica(node, site.id)->block.memory);
  };
  const bool to_whole = uses.front().mode == Mode::write;
  std::vector<void*> views;
  Coherence::to_device(uses, site, queue, views);
  site.timeline.attempt([&](Device& device) {
    for (const Overlay& overlay : overlays) {
      const Pitched whole{memory_of(*uses.front().node) + overlay.in_whole, overlay.pitch};
      const Pitched part{memory_of(*overlay.part) + overlay.in_part, overlay.bytes};
      device.copy(queue, to_whole ? part : whole, to_whole ? whole : part, overlay.bytes,
                  overlay.count);
    }
  });
  Coherence::commit(uses, site.timeline.advance(queue), true);
  site.timeline.record(queue);
}

void open_loan(Side lenders, Side borrowers) {
  const auto loan = std::make_shared<Loan>();
  for (const Use& use : lenders) {
    loan->lenders.push_back(use.node);
    use.node->copies->lent.push_back(loan);
  }
  for (const Use& use : borrowers) {
    loan->borrowers.push_back(use.node);
    use.node->copies->borrowed = loan;
    use.node->copies->host_valid = true;
  }
}

/// Returns whether nothing is lost with the closed side's replicas.
bool hand_over(Side closed, Side open) {
  const auto holder = std::find_if(closed.begin(), closed.end(), [](const Use& use) {
    return use.node->copies && !use.node->copies->host_valid;
  });
  if (holder == closed.end()) return true;
  const auto device = Coherence::sole_holder(*holder->node);
  if (!device || !borrows(open, closed) ||
      !std::all_of(open.begin(), open.end(), [&](const Use& use) {
        const Replica* const replica = Coherence::replica(*use.node, *device);
        return replica != nullptr && replica->valid;
      }))
    return false;
  // The host never had their value, so they have no other replica.
  for (const Use& use : open) use.node->copies->host_valid = false;
  return true;
}

}  // namespace

Coherence::Wait switch_on_device(Coherence& coherence, std::span<const Use> uses) {
  const Side whole = uses.first(1);
  const Side parts = uses.subspan(1);
  const auto side_with = [&](Mode mode) {
    return whole.front().mode == mode   ? std::pair(whole, parts)
           : parts.front().mode == mode ? std::pair(parts, whole)
                                        : std::pair(Side(), Side());
  };

  if (const auto [filled, source] = side_with(Mode::write);
      !filled.empty() && !borrows(filled, source)) {
    const auto holder = first_holder(source);
    if (!holder) return coherence.to_host(uses);
    Site& site = coherence.site(*holder);
    std::vector<Use> copied(uses.begin(), uses.end());
    for (Use& use : copied) use.mode = use.mode == Mode::write ? Mode::write : Mode::read;
    if (const auto wait = coherence.gather(copied, site)) return wait;

    std::optional<std::vector<Overlay>> overlays;
    site.timeline.attempt([&](Device&) { overlays = overlays_of(*whole.front().node, parts); });
    if (!overlays || !find_room(copied, site)) return coherence.to_host(uses);
    enqueue_copies(copied, *overlays, site, queue_behind(source, site));
    open_loan(source, filled);
  }

  // The open side too: perhaps no kernel will wait for the uploads above, and a wait for all tasks
  // hands their memory back to the program.
  for (const Use& use : uses)
    if (const auto wait = coherence.copies_under_way(*use.node)) return wait;
  const auto [closed, open] = side_with(Mode::update);
  if (!hand_over(closed, open)) return coherence.to_host(uses);
  for (const Use& use : closed) Coherence::give_back(*use.node);
  return std::nullopt;
}

}  // namespace plait::detail
