#include "tasks/transactions.hpp"

#include "base/state.hpp"

namespace {

void decide(void** buffers, void* values) {
  starpu_transaction* transaction = nullptr;
  void* argument = nullptr;
  starpu_codelet_unpack_args(values, &transaction, &argument);
  transaction->epoch_runs = transaction->decide(buffers[0], argument);
}

void forget(void** /*buffers*/, void* transaction) {
  delete static_cast<starpu_transaction*>(transaction);
}

constexpr starpu_codelet codelet_of(starpu_cpu_func_t function) noexcept {
  starpu_codelet cl{};
  cl.cpu_funcs[0] = function;
  cl.nbuffers = 1;
  cl.modes[0] = STARPU_RW;
  return cl;
}

constinit starpu_codelet deciding = codelet_of(decide);
constinit starpu_codelet forgetting = codelet_of(forget);

}  // namespace

starpu_transaction* starpu_transaction_open(int (*do_start_func)(void*, void*),
                                            void* do_start_arg) {
  plait::starpu::state(__func__);
  if (starpu_cpu_worker_get_count() == 0) return nullptr;
  auto* const transaction = new starpu_transaction{.decide = do_start_func};
  starpu_void_data_register(&transaction->handle);
  starpu_data_set_sequential_consistency_flag(transaction->handle, 1);
  starpu_transaction_next_epoch(transaction, do_start_arg);
  return transaction;
}

void starpu_transaction_next_epoch(starpu_transaction* transaction, void* do_start_arg) {
  starpu_task_insert(&deciding, STARPU_RW, transaction->handle, STARPU_VALUE, &transaction,
                     sizeof(void*), STARPU_VALUE, &do_start_arg, sizeof do_start_arg,
                     STARPU_SCHED_CTX, 0U, 0);
}

void starpu_transaction_close(starpu_transaction* transaction) {
  auto* const handle = transaction->handle;
  starpu_task_insert(&forgetting, STARPU_RW, handle, STARPU_CL_ARGS_NFREE, transaction,
                     sizeof *transaction, STARPU_SCHED_CTX, 0U, 0);
  starpu_data_unregister_submit(handle);
}
