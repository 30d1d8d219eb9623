/* Each kind of data travels from rank 0 to rank 1, both within a packet and as a large value. */
#include "ranks.h"

static void pass(starpu_data_handle_t handle) {
  if (rank == 0) CHECK_OK(starpu_mpi_send(handle, 1, 0, WORLD));
  if (rank == 1) CHECK_OK(starpu_mpi_recv(handle, 0, 0, WORLD, MPI_STATUS_IGNORE));
  starpu_data_unregister(handle);
}

static int cells[200 * 200 * 2];

static void fill(void) {
  for (int i = 0; i < (int)(sizeof cells / sizeof *cells); ++i) cells[i] = rank == 0 ? i : -1;
}

ON_RANKS(Blocks, TravelWithoutTheirGapsIntoOtherStrides) {
  const int sides[] = {3, 40, 150};
  for (int i = 0; i < 3; ++i) {
    const int n = sides[i], ld = rank == 0 ? 200 : n + 1;
    starpu_data_handle_t block;
    fill();
    starpu_block_data_register(&block, STARPU_MAIN_RAM, (uintptr_t)cells, ld, ld * ld, n, n, 2,
                               sizeof *cells);
    pass(block);
    int wrong = 0;
    for (int at = 0; rank == 1 && at < 2 * ld * ld; ++at) {
      const int x = at % ld, y = at / ld % ld, z = at / ld / ld;
      wrong += cells[at] != (x < n && y < n ? (z * 200 + y) * 200 + x : -1);
    }
    CHECK_EQ(wrong, 0);
  }
}

#if ON_PLAIT
/* An interface of the program's: the even ones of some integers are its value. */
struct evens {
  int* first;
  int count;
};
static int packs;

static struct evens* evens_of(starpu_data_handle_t handle) {
  return starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM);
}

static void enrol(starpu_data_handle_t handle, int home, void* interface) {
  *(struct evens*)starpu_data_get_interface_on_node(handle, home) = *(struct evens*)interface;
}
static size_t size_of(starpu_data_handle_t handle) { return evens_of(handle)->count * sizeof(int); }
static void* pointer_of(void* interface, unsigned node) {
  (void)node;
  return ((struct evens*)interface)->first;
}

static int pack(starpu_data_handle_t handle, unsigned node, void** packed, starpu_ssize_t* bytes) {
  *bytes = (starpu_ssize_t)size_of(handle);
  int* const out = *packed = (void*)starpu_malloc_on_node_flags(node, *bytes, 0);
  for (int i = 0; i < evens_of(handle)->count; ++i) out[i] = evens_of(handle)->first[2 * i];
  ++packs;
  return 0;
}

static int peek(starpu_data_handle_t handle, unsigned node, void* packed, size_t bytes) {
  (void)node;
  struct evens* const evens = evens_of(handle);
  evens->count = (int)(bytes / sizeof(int));
  for (int i = 0; i < evens->count; ++i) evens->first[2 * i] = ((int*)packed)[i];
  return 0;
}

static int unpack(starpu_data_handle_t handle, unsigned node, void* packed, size_t bytes) {
  peek(handle, node, packed, bytes);
  starpu_free_on_node_flags(node, (uintptr_t)packed, bytes, 0);
  return 0;
}

static struct starpu_data_interface_ops ops = {.register_data_handle = enrol,
                                               .get_size = size_of,
                                               .to_pointer = pointer_of,
                                               .pack_data = pack,
                                               .unpack_data = unpack,
                                               .interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
                                               .interface_size = sizeof(struct evens)};

/* Returns how often this rank has packed. */
static int pass_evens(int receiver_knows_count) {
  packs = 0;
  for (int count = 5; count <= 5000; count *= 1000) {
    struct evens evens = {cells, rank == 0 || receiver_knows_count ? count : 0};
    starpu_data_handle_t handle;
    fill();
    starpu_data_register(&handle, STARPU_MAIN_RAM, &evens, &ops);
    pass(handle);
    int wrong = 0;
    for (int i = 0; rank == 1 && i <= 2 * count; ++i)
      wrong += cells[i] != (i % 2 == 0 && i < 2 * count ? i : -1);
    CHECK_EQ(wrong, 0);
  }
  return packs;
}

ON_RANKS(OwnInterfaces, TravelPackedAndMayChangeTheirSize) {
  CHECK_EQ(pass_evens(0), rank == 0 ? 2 : 0);
  ops.peek_data = peek;
  CHECK_EQ(pass_evens(0), rank == 0 ? 2 : 0);
}

static int live_types;

/* It leaves large ones to be packed. */
static int make_type(starpu_data_handle_t handle, MPI_Datatype* type) {
  if (evens_of(handle)->count > 100) return -1;
  MPI_Type_vector(evens_of(handle)->count, 1, 2, MPI_INT, type);
  MPI_Type_commit(type);
  ++live_types;
  return 0;
}

static void free_type(MPI_Datatype* type) {
  MPI_Type_free(type);
  --live_types;
}

ON_RANKS(OwnInterfaces, TravelByTheirDatatypeWhileTheyHaveOne) {
  starpu_data_register_ops(&ops);
  CHECK_OK(starpu_mpi_interface_datatype_register(ops.interfaceid, make_type, free_type));
  CHECK_EQ(pass_evens(1), rank == 0 ? 1 : 0);
  CHECK_EQ(live_types, 0);
  CHECK_OK(starpu_mpi_interface_datatype_unregister(ops.interfaceid));
  CHECK_EQ(pass_evens(1), rank == 0 ? 2 : 0);
}
#endif

ON_RANKS(Vectors, MayReceiveLessThanTheyHold) {
  for (int length = 4; length <= 4000; length *= 1000) {
    starpu_data_handle_t vector;
    fill();
    starpu_vector_data_register(&vector, STARPU_MAIN_RAM, (uintptr_t)cells, length + rank,
                                sizeof *cells);
    pass(vector);
    if (rank == 1) CHECK(cells[length - 1] == length - 1 && cells[length] == -1);
  }
}

ON_RANKS(SparseMatrices, Travel) {
  uint32_t columns[] = {0, 1, 1}, rows[] = {0, 2, 3};
  starpu_data_handle_t matrix;
  fill();
  starpu_csr_data_register(&matrix, STARPU_MAIN_RAM, 3, 2, (uintptr_t)cells, columns, rows, 0,
                           sizeof *cells);
  pass(matrix);
  if (rank == 1) CHECK(cells[0] == 0 && cells[2] == 2 && cells[3] == -1);
}
