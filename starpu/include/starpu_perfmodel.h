/* Performance models, for the program to ask and to feed. Times are in microseconds.
 * Plait places tasks by timings of its own, which it keeps under the model's symbol. */
#include <starpu.h>

#ifndef PLAIT_STARPU_PERFMODEL_H
#define PLAIT_STARPU_PERFMODEL_H

#ifdef __cplusplus
extern "C" {
#endif

struct starpu_perfmodel_device {
  enum starpu_worker_archtype type;
  int devid; /* 0 for all CPU workers. */
  int ncores;
};

struct starpu_perfmodel_arch {
  int ndevices;
  struct starpu_perfmodel_device* devices;
};

/* The runs that had one footprint. */
struct starpu_perfmodel_history_entry {
  double mean, deviation, sum, sum2;
  unsigned nsample;
  uint32_t footprint;
  size_t size;
  double flops;
};

struct starpu_perfmodel_history_list {
  struct starpu_perfmodel_history_list* next;
  struct starpu_perfmodel_history_entry* entry;
};

/* The fits are brought up to date when a prediction, a print or a load needs them. */
struct starpu_perfmodel_regression_model {
  double sumlny, sumlnx, sumlnx2;
  unsigned long minx, maxx;
  double sumlnxlny;
  double alpha, beta; /* time = alpha * size ^ beta */
  unsigned valid;
  double a, b, c; /* time = a * size ^ b + c */
  unsigned nl_valid;
  unsigned nsample;
  double* coeff; /* A constant, then a factor for each combination of parameters. */
  unsigned ncoeff;
  unsigned multi_valid;
};

typedef double (*starpu_perfmodel_per_arch_cost_function)(struct starpu_task* task,
                                                          struct starpu_perfmodel_arch* arch,
                                                          unsigned nimpl);
typedef size_t (*starpu_perfmodel_per_arch_size_base)(struct starpu_task* task,
                                                      struct starpu_perfmodel_arch* arch,
                                                      unsigned nimpl);

/* One implementation on one architecture. */
struct starpu_perfmodel_per_arch {
  starpu_perfmodel_per_arch_cost_function cost_function;
  starpu_perfmodel_per_arch_size_base size_base;
  struct starpu_perfmodel_history_list* list;
  struct starpu_perfmodel_regression_model regression;
};

enum starpu_perfmodel_type {
  STARPU_PERFMODEL_INVALID = 0,
  /* From the program's functions. */
  STARPU_PER_WORKER,
  STARPU_PER_ARCH,
  STARPU_COMMON,
  /* From measurements. */
  STARPU_HISTORY_BASED,
  STARPU_REGRESSION_BASED,
  STARPU_NL_REGRESSION_BASED,
  STARPU_MULTIPLE_REGRESSION_BASED
};

typedef struct _starpu_perfmodel_state* starpu_perfmodel_state_t;

/* It starts as zeros, and lives until starpu_shutdown or starpu_perfmodel_deinit. */
struct starpu_perfmodel {
  enum starpu_perfmodel_type type;
  double (*cost_function)(struct starpu_task* task, unsigned nimpl);
  starpu_perfmodel_per_arch_cost_function arch_cost_function;
  double (*worker_cost_function)(struct starpu_task* task, unsigned workerid, unsigned nimpl);
  size_t (*size_base)(struct starpu_task* task, unsigned nimpl);
  uint32_t (*footprint)(struct starpu_task* task);
  const char* symbol; /* Names its file. */

  /* The library's. */
  char* path;
  unsigned is_loaded;
  unsigned benchmarking; /* Its tasks are being measured. */
  unsigned is_init;

  /* For multiple regression. A combination has an exponent for each parameter. */
  void (*parameters)(struct starpu_task* task, double* parameters);
  const char** parameters_names;
  unsigned nparameters;
  unsigned** combinations;
  unsigned ncombinations;

  starpu_perfmodel_state_t state;
};

/* For codelets that take no time. */
extern struct starpu_perfmodel starpu_perfmodel_nop;

void starpu_perfmodel_init(struct starpu_perfmodel* model);
/* Saves the model, and lets the program free it. */
int starpu_perfmodel_deinit(struct starpu_perfmodel* model);
void starpu_save_history_based_model(struct starpu_perfmodel* model);

/* Reading saved models, which needs no starpu_init. Loading returns 1 if there is no such model. */
int starpu_perfmodel_load_symbol(const char* symbol, struct starpu_perfmodel* model);
int starpu_perfmodel_load_file(const char* filename, struct starpu_perfmodel* model);
int starpu_perfmodel_unload_model(struct starpu_perfmodel* model);
/* The path is empty if the model has no file yet. */
void starpu_perfmodel_get_model_path(const char* symbol, char* path, size_t maxlen);
void starpu_perfmodel_directory(FILE* output);
int starpu_perfmodel_list(FILE* output);

/* Architectures. Each has a number, its "combination". */
struct starpu_perfmodel_arch* starpu_worker_get_perf_archtype(int workerid, unsigned sched_ctx_id);
int starpu_perfmodel_get_narch_combs(void);
int starpu_perfmodel_arch_comb_add(int ndevices, struct starpu_perfmodel_device* devices);
int starpu_perfmodel_arch_comb_get(int ndevices, struct starpu_perfmodel_device* devices);
struct starpu_perfmodel_arch* starpu_perfmodel_arch_comb_fetch(int comb);
const char* starpu_perfmodel_get_archtype_name(enum starpu_worker_archtype type);
void starpu_perfmodel_get_arch_name(struct starpu_perfmodel_arch* arch, char* name, size_t maxlen,
                                    unsigned nimpl);
double starpu_worker_get_relative_speedup(struct starpu_perfmodel_arch* arch);

/* Null if the model has nothing for this architecture. */
struct starpu_perfmodel_per_arch* starpu_perfmodel_get_model_per_arch(
    struct starpu_perfmodel* model, struct starpu_perfmodel_arch* arch, unsigned impl);
/* These take a type, a devid and a count of cores for each device, then -1. */
struct starpu_perfmodel_per_arch* starpu_perfmodel_get_model_per_devices(
    struct starpu_perfmodel* model, int impl, ...);
int starpu_perfmodel_set_per_devices_cost_function(struct starpu_perfmodel* model, int impl,
                                                   starpu_perfmodel_per_arch_cost_function func,
                                                   ...);
int starpu_perfmodel_set_per_devices_size_base(struct starpu_perfmodel* model, int impl,
                                               starpu_perfmodel_per_arch_size_base func, ...);

/* Adds measurements that the program has made itself. */
void starpu_perfmodel_update_history(struct starpu_perfmodel* model, struct starpu_task* task,
                                     struct starpu_perfmodel_arch* arch, unsigned cpuid,
                                     unsigned nimpl, double measured);
void starpu_perfmodel_update_history_n(struct starpu_perfmodel* model, struct starpu_task* task,
                                       struct starpu_perfmodel_arch* arch, unsigned cpuid,
                                       unsigned nimpl, double average_measured, unsigned number);

uint32_t starpu_task_data_footprint(struct starpu_task* task);
uint32_t starpu_task_footprint(struct starpu_perfmodel* model, struct starpu_task* task,
                               struct starpu_perfmodel_arch* arch, unsigned nimpl);

/* Predictions are 0 without a model. They are NaN while it has too few measurements, and then it
 * goes on to make some. */
double starpu_task_expected_length(struct starpu_task* task, struct starpu_perfmodel_arch* arch,
                                   unsigned nimpl);
double starpu_task_expected_energy(struct starpu_task* task, struct starpu_perfmodel_arch* arch,
                                   unsigned nimpl);
double starpu_task_worker_expected_length(struct starpu_task* task, unsigned workerid,
                                          unsigned sched_ctx_id, unsigned nimpl);
double starpu_task_worker_expected_energy(struct starpu_task* task, unsigned workerid,
                                          unsigned sched_ctx_id, unsigned nimpl);
double starpu_perfmodel_history_based_expected_perf(struct starpu_perfmodel* model,
                                                    struct starpu_perfmodel_arch* arch,
                                                    uint32_t footprint);

/* A null `arch` or `footprint` means all. `parameter` is null for a table, or one of "mean",
 * "stddev", "alpha", "beta", "a", "b" and "c". */
void starpu_perfmodel_print(struct starpu_perfmodel* model, struct starpu_perfmodel_arch* arch,
                            unsigned nimpl, char* parameter, uint32_t* footprint, FILE* output);
int starpu_perfmodel_print_all(struct starpu_perfmodel* model, char* arch, char* parameter,
                               uint32_t* footprint, FILE* output);
int starpu_perfmodel_print_estimations(struct starpu_perfmodel* model, uint32_t footprint,
                                       FILE* output);
int starpu_perfmodel_list_combs(FILE* output, struct starpu_perfmodel* model);
void starpu_perfmodel_dump_xml(FILE* output, struct starpu_perfmodel* model);

/* What Plait's placement expects of a copy between memory nodes. Bandwidth is in MB/s. */
double starpu_transfer_bandwidth(unsigned src_node, unsigned dst_node);
double starpu_transfer_latency(unsigned src_node, unsigned dst_node);
double starpu_transfer_predict(unsigned src_node, unsigned dst_node, size_t size);
void starpu_bus_print_bandwidth(FILE* output);

#ifdef __cplusplus
}
#endif

#endif
