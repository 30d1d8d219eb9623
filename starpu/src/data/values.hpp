// Whether a handle has a value. The core keeps track; StarPU's rules are more lenient than its.
#pragma once

#include "data/datum.hpp"

namespace plait::starpu {

/// Before an access to data that may be blank. An init codelet gives it the value that a reader
/// needs; without one, reading blank data is misuse if `strict`.
void provide_value(const char* call, Datum& data, Mode mode, bool reads, bool strict);

/// Whether anything in it has been written, as of the last submission.
bool has_value(Datum& data);

/// Before an access that changes the value.
void note_write(const char* call, Datum& data);

/// Keeps starpu_data_dup_ro from handing out the present duplicate again.
void part_from_twin(Datum& data);
/// Returns whether the handle is a duplicate that has other users still. If not, it gets no more.
bool drop_alias(Datum& data);

}  // namespace plait::starpu
