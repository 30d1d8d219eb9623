/* Plait writes no FxT traces. These behave as in a StarPU that was built without FxT, so
 * STARPU_USE_FXT is not defined, the first gives 0, and there is nothing to start or to mark. */
#include <starpu.h>

#ifndef PLAIT_STARPU_FXT_H
#define PLAIT_STARPU_FXT_H

#ifdef __cplusplus
extern "C" {
#endif

int starpu_fxt_is_enabled(void);
void starpu_fxt_autostart_profiling(int autostart);
void starpu_fxt_start_profiling(void);
void starpu_fxt_stop_profiling(void);
void starpu_fxt_trace_user_event(unsigned long code);
void starpu_fxt_trace_user_event_string(const char* text);

#ifdef __cplusplus
}
#endif

#endif
