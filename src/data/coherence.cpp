#include "data/coherence.hpp"

#include <algorithm>
#include <utility>

#include "data/spill.hpp"

namespace plait::detail {
namespace {

Copies& copies_for(Node& node, const Site& site) {
  if (!node.copies) {
    node.copies = std::make_unique<Copies>();
    node.copies->owner = &node;
  }
  auto& devices = node.copies->devices;
  if (devices.size() <= site.id) devices.resize(site.id + 1);
  return *node.copies;
}

void invalidate_replicas(Copies& copies) {
  for (const auto& device : copies.devices)
    if (device.replica != nullptr) device.replica->valid = false;
}

/// Visits a node, and those whose downloads make its host copy current too.
template <class AnyNode, class Visit>
void for_each_backer(AnyNode& node, const Visit& visit) {
  if (!node.copies) return;
  visit(node);
  if (node.copies->borrowed)
    for (AnyNode* lender : node.copies->borrowed->lenders) for_each_backer(*lender, visit);
}

/// By value, since the last other reference goes here.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
void end_loan(const std::shared_ptr<Loan> loan) {
  for (const Node* lender : loan->lenders) std::erase(lender->copies->lent, loan);
  for (const Node* borrower : loan->borrowers) borrower->copies->borrowed.reset();
}

void report_loss(const Node& node, const std::function<void(Node&)>& lost) {
  if (node.copies->owner != nullptr) lost(*node.copies->owner);
  for (const auto& loan : node.copies->lent)
    for (const Node* borrower : loan->borrowers) report_loss(*borrower, lost);
}

/// Values travel between devices through the host, so a value that the host lacks has one replica.
Replica* sole_replica(const Copies& copies) {
  if (copies.host_valid) return nullptr;
  for (const auto& device : copies.devices)
    if (device.replica != nullptr && device.replica->valid) return device.replica;
  return nullptr;
}

/// Orders a write in `queue` behind every earlier use of the memory.
void order_write(Site& site, Queue queue, const Block& block) {
  for (Queue other = 0; other < queue_count; ++other)
    site.timeline.order(queue, other, block.used[other]);
}

/// Visits the host memory that copies use.
template <class Visit>
void for_each_copied(const Node& node, Visit visit) {
  if (node.layout->provide != nullptr) node.layout->provide(node.host.data());
  if (node.spill != nullptr) node.spill->touch(node);
  const auto& packed = node.copies->packed;
  if (!packed.empty()) visit(Region{packed.data(), packed.size()});
  node.for_each_region(visit);
}

void upload(Site& site, Replica& replica) {
  // Smaller copies would time the latency, not the bandwidth.
  constexpr std::size_t least_timed = std::size_t{128} << 10;
  order_write(site, upload_queue, replica.block);
  auto report =
      replica.block.bytes >= least_timed ? site.upload_timer(replica.block.bytes) : nullptr;
  Event timer = report ? site.timeline.start_timer(upload_queue) : nullptr;
  if (site.tracer) site.tracer->begin(upload_queue);
  site.timeline.attempt([&](Device& device) {
    for_each_copied(*replica.node,
                    [&](const Region& region) { device.upload(region, replica.block.memory); });
  });
  if (site.tracer) site.tracer->end_copy(upload_queue, replica.block.bytes);
  if (timer != nullptr) site.timeline.stop_timer(upload_queue, timer, std::move(report));
  site.bytes_up += replica.block.bytes;
  replica.written = site.timeline.advance(upload_queue);
  site.timeline.record(upload_queue);
  replica.block.used[upload_queue] = replica.written.ticket;
  replica.valid = true;
  replica.node->copies->devices[site.id].upload = replica.written;
  Level exclusive = Level::write;
  replica.node->on_host.compare_exchange_strong(exclusive, Level::read);
}

void unpack(Node& node) {
  try {
    if (std::exchange(node.copies->needs_unpacking, false))
      node.layout->unpack(node.copies->packed.data(), node.copies->packed.size(), node.host.data());
  } catch (...) {
    throw UnpackFailure{&node, std::current_exception()};
  }
}

/// Whether the replica has the only valid copy of a value that matters.
bool is_sole_copy(const Replica& replica) {
  const Copies& copies = *replica.node->copies;
  return replica.valid && !copies.host_valid && copies.owner != nullptr;
}

}  // namespace

Site& Coherence::add(std::unique_ptr<Device> device, std::size_t capacity) {
  const auto id = static_cast<unsigned>(sites_.size());
  return *sites_.emplace_back(std::make_unique<Site>(std::move(device), id, capacity));
}

Replica* Coherence::replica(const Node& node, unsigned device) {
  if (!node.copies || node.copies->devices.size() <= device) return nullptr;
  return node.copies->devices[device].replica;
}

Coherence::Wait Coherence::copies_under_way(const Node& node) const {
  if (!node.copies) return std::nullopt;
  if (!reached(node.copies->download)) return node.copies->download;
  for (const auto& device : node.copies->devices)
    if (!reached(device.upload)) return device.upload;
  return std::nullopt;
}

std::optional<unsigned> Coherence::sole_holder(const Node& node) {
  std::optional<unsigned> holder;
  for_each_backer(node, [&](const Node& backer) {
    if (const Replica* sole = sole_replica(*backer.copies)) holder = sole->written.device;
  });
  return holder;
}

std::optional<unsigned> Coherence::downloading_from(const Node& node) const {
  std::optional<unsigned> device;
  for_each_backer(node, [&](const Node& backer) {
    if (!reached(backer.copies->download)) device = backer.copies->download.device;
  });
  return device;
}

// The host may have changed the size too, so the old replicas go.
void Coherence::repack(Node& node) {
  discard(node);
  auto& packed = node.copies->packed;
  packed.resize(node.layout->bytes(node.host.data()));
  node.size.store(packed.size(), std::memory_order_relaxed);
  node.layout->pack(node.host.data(), packed.data());
  node.on_host.store(Level::read, std::memory_order_release);
}

// While the host has the only copy.
void Coherence::reshape(Node& node) {
  const std::size_t bytes = node.layout->measure(node.host.data());
  if (node.size.exchange(bytes, std::memory_order_relaxed) != bytes) discard(node);
  for (const auto& device : node.copies->devices)
    if (Replica* const stale = device.replica)
      node.layout->place(node.host.data(), stale->block.memory, stale->view.data());
}

Coherence::Wait Coherence::start_download(Node& node) {
  Copies& copies = *node.copies;
  Replica* const sole = sole_replica(copies);
  if (sole == nullptr) return std::nullopt;
  Replica& replica = *sole;
  Site& site = *sites_[replica.written.device];
  const auto source = copies.devices.begin() + site.id;

  // Older copies may still be using the host's memory.
  if (copies.download.device != site.id && !reached(copies.download)) return copies.download;
  for (const auto& device : copies.devices)
    if (&device != &*source && !reached(device.upload)) return device.upload;
  site.timeline.order(download_queue, upload_queue, source->upload.ticket);

  site.timeline.order(download_queue, replica.written.queue, replica.written.ticket);
  if (site.tracer) site.tracer->begin(download_queue);
  site.timeline.attempt([&](Device& device) {
    for_each_copied(node, [&](const Region& region) {
      if (!region.is_pattern) device.download(replica.block.memory, region);
    });
  });
  if (site.tracer) site.tracer->end_copy(download_queue, replica.block.bytes);
  site.bytes_down += replica.block.bytes;
  copies.download = site.timeline.advance(download_queue);
  site.timeline.record(download_queue);
  replica.block.used[download_queue] = copies.download.ticket;
  site.downloads.push_back(&node);
  while (site.downloads.size() > copies.download.ticket - site.timeline.finished(download_queue))
    site.downloads.pop_front();
  copies.host_valid = true;
  copies.needs_unpacking = node.layout->unpack != nullptr;
  return std::nullopt;
}

/// Starts the downloads that the host's copy needs, and returns one that is unfinished.
Coherence::Wait Coherence::fetch(Node& node) {
  Wait wait;
  for_each_backer(node, [&](Node& backer) {
    if (const Wait blocked = start_download(backer))
      wait = blocked;
    else if (!reached(backer.copies->download))
      wait = backer.copies->download;
  });
  return wait;
}

Coherence::Wait Coherence::to_host(std::span<const Use> uses) {
  Wait wait;
  for (const auto& [node, mode] : uses) {
    if (!node->copies) continue;
    Wait blocked = needs_value(mode) ? fetch(*node) : std::nullopt;
    if (!blocked && changes_value(mode)) blocked = copies_under_way(*node);
    if (blocked) wait = blocked;
  }
  if (wait) return wait;

  for (const auto& [node, mode] : uses)
    if (node->copies && needs_value(mode)) unpack(*node);
  for (const auto& [node, mode] : uses) {
    if (changes_value(mode))
      give_back(*node);
    else if (node->on_host.load(std::memory_order_relaxed) == Level::none)
      node->on_host.store(Level::read, std::memory_order_release);
  }
  return std::nullopt;
}

void Coherence::give_back(Node& node) {
  if (!node.copies) return;
  invalidate_replicas(*node.copies);
  node.copies->host_valid = true;
  node.copies->needs_unpacking = false;
  if (node.copies->borrowed) end_loan(node.copies->borrowed);
  while (!node.copies->lent.empty()) end_loan(node.copies->lent.back());
  node.on_host.store(Level::write, std::memory_order_release);
}

Coherence::Wait Coherence::gather(std::span<const Use> uses, Site& site) {
  Wait wait;
  for (const auto& [node, mode] : uses) {
    const Copies& copies = copies_for(*node, site);
    if (node->on_host.load(std::memory_order_relaxed) == Level::write) {
      if (node->layout->pack != nullptr) repack(*node);
      if (node->layout->measure != nullptr) reshape(*node);
    }
    const Replica* here = copies.devices[site.id].replica;
    if (!needs_value(mode) || (here != nullptr && here->valid)) continue;
    if (const Wait blocked = fetch(*node)) wait = blocked;
  }
  return wait;
}

Coherence::Room Coherence::reserve(std::span<const Use> uses, Site& site) {
  const std::uint64_t task = ++site.tasks;
  DeviceMemory& memory = site.memory;
  for (const Use& use : uses) {
    if (Replica* present = replica(*use.node, site.id)) {
      present->last_task = task;
      memory.touch(*present);
    }
  }

  for (const Use& use : uses) {
    while (replica(*use.node, site.id) == nullptr) {
      if (Replica* made = memory.create(*use.node)) {
        made->last_task = task;
        break;
      }
      if (site.timeline.failure()) return Room::none;
      if (memory.is_freeing() && memory.will_fit(use.node->bytes())) return Room::soon;

      auto& replicas = memory.replicas();
      const auto is_others = [&](const Replica& some) { return some.last_task != task; };
      const auto victim = std::find_if(replicas.begin(), replicas.end(), [&](const Replica& some) {
        return is_others(some) && some.launching == 0;
      });
      if (victim == replicas.end())
        return memory.is_freeing() || std::any_of(replicas.begin(), replicas.end(), is_others)
                   ? Room::soon
                   : Room::none;
      if (site.evictions_until_ranking == 0) return Room::needs_ranking;
      if (!evict(*victim->node, site.id)) return Room::soon;
      --site.evictions_until_ranking;
    }
  }
  return Room::found;
}

void Coherence::to_device(std::span<const Use> uses, Site& site, Queue queue,
                          std::vector<void*>& views) {
  views.clear();
  for (const auto& [node, mode] : uses) {
    Replica& here = *replica(*node, site.id);
    if (needs_value(mode) && !here.valid) upload(site, here);
    if (changes_value(mode))
      order_write(site, queue, here.block);
    else
      site.timeline.order(queue, here.written.queue, here.written.ticket);
    views.push_back(here.view.data());
    ++here.launching;
  }
}

void Coherence::commit(std::span<const Use> uses, Mark kernel, bool succeeded) {
  for (const auto& [node, mode] : uses) {
    Replica& here = *replica(*node, kernel.device);
    --here.launching;
    here.block.used[kernel.queue] = kernel.ticket;
    if (!changes_value(mode) || (!succeeded && !here.valid)) continue;
    invalidate_replicas(*node->copies);
    here.valid = true;
    here.written = kernel;
    node->copies->host_valid = false;
    node->on_host.store(Level::none, std::memory_order_release);
  }
}

bool Coherence::allocate(Node& node, unsigned device) {
  const Use use{&node, Mode::write};
  gather({&use, 1}, site(device));
  return replica(node, device) != nullptr || site(device).memory.create(node) != nullptr;
}

bool Coherence::evict(Node& node, unsigned device) {
  Replica& victim = *replica(node, device);
  if (is_sole_copy(victim) && start_download(node)) return false;
  site(device).memory.remove(victim);
  return true;
}

Coherence::Wait Coherence::discard(Node& node) {
  if (!node.copies) return std::nullopt;
  if (const Wait wait = copies_under_way(node)) return wait;
  for (unsigned device = 0; device < node.copies->devices.size(); ++device) {
    if (Replica* present = replica(node, device)) {
      sites_[device]->memory.remove(*present);
      sites_[device]->memory.reap();
    }
  }
  return std::nullopt;
}

void Coherence::abandon(Site& site, const std::function<void(Node&)>& lost) {
  const std::uint64_t unfinished =
      site.timeline.issued(download_queue) - site.timeline.finished(download_queue);
  for (std::uint64_t i = 1; i <= unfinished; ++i)
    report_loss(*site.downloads[site.downloads.size() - i], lost);

  auto& replicas = site.memory.replicas();
  while (!replicas.empty()) {
    Replica& replica = replicas.front();
    if (is_sole_copy(replica)) report_loss(*replica.node, lost);
    if (replica.valid) replica.node->copies->host_valid = true;
    site.memory.remove(replica);
  }
  site.timeline.abandon();
}

}  // namespace plait::detail
