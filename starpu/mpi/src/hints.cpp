// Settings that change no result. Sends that are ready together always share packets, and the
// runtime's messages travel on a communicator of their own, so it takes none of the program's tags.
#include <starpu_mpi.h>

#include <atomic>

#include "data/datum.hpp"

namespace {

std::atomic<int> cooperates{1};
std::atomic<int> communication_tag{42};

}  // namespace

void starpu_mpi_coop_sends_set_use(int use_coop_sends) { cooperates = use_coop_sends; }
int starpu_mpi_coop_sends_get_use() { return cooperates; }
void starpu_mpi_coop_sends_data_handle_nb_sends(starpu_data_handle_t handle, int /*nb_sends*/) {
  plait::starpu::datum(__func__, handle);
}

void starpu_mpi_set_communication_tag(int tag) { communication_tag = tag; }
int starpu_mpi_get_communication_tag() { return communication_tag; }

int starpu_mpi_get_thread_cpuid() { return -1; }
