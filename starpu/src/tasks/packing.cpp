#include "tasks/packing.hpp"

#include <starpu.h>

#include <cstdarg>
#include <span>
#include <string>

#include "base/memory.hpp"

namespace plait::starpu {
namespace {

using Packed = starpu_codelet_pack_arg_data;

template <class T>
T read(const char*& at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  at += sizeof value;
  return value;
}

std::span<char> next_value(const char* call, Packed& state) {
  const std::size_t left =
      state.arg_buffer_size - std::min(state.current_offset, state.arg_buffer_size);
  if (left < sizeof(std::size_t)) misuse(call, "no value is left");
  const char* at = state.arg_buffer + state.current_offset;
  const auto size = read<std::size_t>(at);
  if (size > left - sizeof size) misuse(call, "the next value ends beyond the buffer");
  state.current_offset += sizeof size + size;
  ++state.nargs;
  return {const_cast<char*>(at), size};
}

/// Returns the number of values that are left, and moves `at` to the first of them.
int unpack(const char* call, const char*& at, va_list& list) {
  if (at == nullptr) misuse(call, "the task has no values");
  int left = read<int>(at);
  for (; left > 0; --left) {
    void* const into = va_arg(list, void*);
    if (into == nullptr) break;
    const auto size = read<std::size_t>(at);
    copy_value(into, at, size);
    at += size;
  }
  return left;
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_codelet_pack_arg_init(Packed* state) {
  starpu_codelet_unpack_arg_init(state, nullptr, 0);
}

void starpu_codelet_pack_arg(Packed* state, const void* ptr, size_t ptr_size) {
  const std::size_t end = state->current_offset + sizeof ptr_size + ptr_size;
  if (state->arg_buffer == nullptr || end > state->arg_buffer_size) {
    state->arg_buffer_size = end + state->current_offset + 64;
    state->arg_buffer = reallocate(state->arg_buffer, state->arg_buffer_size);
  }
  put_value(state->arg_buffer + state->current_offset, ptr, ptr_size);
  state->arg_buffer_used = state->current_offset = end;
  ++state->nargs;
}

void starpu_codelet_pack_arg_fini(Packed* state, void** cl_arg, size_t* cl_arg_size) {
  if (state->nargs != 0) std::memcpy(state->arg_buffer, &state->nargs, sizeof state->nargs);
  *cl_arg = state->arg_buffer;
  *cl_arg_size = state->arg_buffer_used;
}

void starpu_codelet_pack_args(void** arg_buffer, size_t* arg_buffer_size, ...) {
  Packed state;
  starpu_codelet_pack_arg_init(&state);
  va_list list;
  va_start(list, arg_buffer_size);
  while (const int keyword = va_arg(list, int)) {
    if (keyword != STARPU_VALUE) misuse(__func__, "it takes only STARPU_VALUE, and 0 at the end");
    const void* const value = va_arg(list, void*);
    starpu_codelet_pack_arg(&state, value, va_arg(list, size_t));
  }
  va_end(list);
  starpu_codelet_pack_arg_fini(&state, arg_buffer, arg_buffer_size);
}

void starpu_codelet_unpack_arg_init(Packed* state, void* cl_arg, size_t cl_arg_size) {
  *state = {static_cast<char*>(cl_arg), cl_arg_size, cl_arg_size, sizeof(int), 0};
}

void starpu_codelet_unpack_arg(Packed* state, void* ptr, size_t size) {
  const std::span<char> value = next_value(__func__, *state);
  if (value.size() != size)
    misuse(__func__, "the next value has " + std::to_string(value.size()) + " bytes, not " +
                         std::to_string(size));
  copy_value(ptr, value.data(), size);
}

void starpu_codelet_pick_arg(Packed* state, void** ptr, size_t* size) {
  const std::span<char> value = next_value(__func__, *state);
  *ptr = value.data();
  *size = value.size();
}

void starpu_codelet_dup_arg(Packed* state, void** ptr, size_t* size) {
  const std::span<char> value = next_value(__func__, *state);
  *ptr = allocate_copy(value.data(), value.size());
  *size = value.size();
}

void starpu_codelet_unpack_discard_arg(Packed* state) { next_value(__func__, *state); }

void starpu_codelet_unpack_arg_fini(Packed* state) {
  if (state->current_offset < state->arg_buffer_size) warn(__func__, "some values are left");
}

void starpu_codelet_unpack_args(void* cl_arg, ...) {
  const auto* at = static_cast<const char*>(cl_arg);
  va_list list;
  va_start(list, cl_arg);
  unpack(__func__, at, list);
  va_end(list);
}

void starpu_codelet_unpack_args_and_copyleft(void* cl_arg, void* buffer, size_t buffer_size, ...) {
  const auto* at = static_cast<const char*>(cl_arg);
  va_list list;
  va_start(list, buffer_size);
  const int left = unpack(__func__, at, list);
  va_end(list);
  if (buffer_size == 0) return;

  const char* end = at;
  for (int i = 0; i < left; ++i) {
    const auto size = read<std::size_t>(end);
    end += size;
  }
  const auto bytes = static_cast<std::size_t>(end - at);
  if (sizeof left + bytes > buffer_size)
    misuse(__func__, "the values that are left need " + std::to_string(sizeof left + bytes) +
                         " bytes, but the buffer has " + std::to_string(buffer_size));
  std::memmove(static_cast<char*>(buffer) + sizeof left, at, bytes);
  std::memcpy(buffer, &left, sizeof left);
}
