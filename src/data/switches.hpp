// A switch between a whole and its parts that leaves the value on its device.
//
// A switch's uses are the whole, then the parts. A side that it writes is *filled* from the other,
// and a side that it updates is *closed*. The two sides share their host memory, so only one of
// them may ever download into it:
//
// - Filling copies within the device, and makes a Loan. The lenders keep the duty to download. A
//   borrower's replica can be dropped at any time, and its host copy is current once theirs are.
// - Closing ends the loan. If it closes lenders that have not downloaded, the borrowers take over.
//
// Nothing writes either side during a loan, since that takes a switch which closes the other.
// Whatever does not fit this, such as a device without room for both sides, goes through the host.
#pragma once

#include <plait/detail/task_type.hpp>

#include "data/coherence.hpp"

namespace plait::detail {

/// The type of the tasks that call `switch_on_device`, where others call `Coherence::to_host`.
inline constexpr TaskType device_switch;

/// It needs the lock of Coherence, and is repeated like the calls there.
Coherence::Wait switch_on_device(Coherence& coherence, std::span<const Use> uses);

}  // namespace plait::detail
