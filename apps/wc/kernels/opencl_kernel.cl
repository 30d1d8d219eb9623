// The build puts each included file in its place.
typedef uchar U8;
typedef uint U32;
typedef ulong U64;

#define WC_RULE static inline __attribute__((always_inline))
#define WC_ANYWHERE WC_RULE
#define WC_UNROLL _Pragma("unroll")
#define WC_NO_UNROLL _Pragma("unroll 1")
#define WC_GLOBAL global
#define WC_LOCAL local
#define WC_NOTHING {0}

#define ones(marks) popcount(marks)
#define choose(mask, a, b) bitselect(b, a, mask)
#define as_it_is(bits) (bits)
#define thread_in_group() ((U32)get_local_id(0))
#define wait_for_group() barrier(CLK_LOCAL_MEM_FENCE)
#define raise_to atomic_max
#define count_up atomic_inc

WC_RULE U32 pick_bytes(U32 a, U32 b, U32 digits) {
  U32 picked = 0;
  WC_UNROLL
  for (int i = 0; i < 4; ++i) {
    const U32 digit = digits >> 4 * i & 7;
    picked |= ((digit < 4 ? a : b) >> 8 * (digit & 3) & 0xFF) << 8 * i;
  }
  return picked;
}

#include "grid.h"
#include "tally.h"
#include "planes.h"
#include "rules.h"

WC_RULE Bytes load_aligned(global const U8* at) {
  const uint8 v = *(global const uint8*)at;
  const Bytes bytes = {{v.s0, v.s1, v.s2, v.s3, v.s4, v.s5, v.s6, v.s7}};
  return bytes;
}

#include "run.h"
#include "device.h"

kernel void tally_text(global const U8* buffer, struct Share share, struct Rules rules,
                       global const U8* widths, global const struct Tally* so_far,
                       global struct Tally* parts) {
  local struct Group group;
  tally_group(get_group_id(0), buffer, share, rules, widths, so_far, parts, &group);
}

kernel void finish_text(global const U8* buffer, struct Share share,
                        global const struct Tally* parts, global struct Tally* so_far) {
  local struct Tally shared[group_threads];
  join_parts(buffer, share, parts, so_far, shared);
}
