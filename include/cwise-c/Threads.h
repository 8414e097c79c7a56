/*===- Threads.h - Running on another library's threads -----------*- C -*-===*/

#ifndef CWISE_C_THREADS_H
#define CWISE_C_THREADS_H

#include "cwise-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The threads of a library that runs work of its own between cwise's calls.
 * They wait actively after that work, and would slow cwise's threads. */
typedef struct {
  /* The number of threads, the caller's included. */
  int32_t (*count)(void);
  /* Calls `work` on ranges that together are 0 to `count` - 1, side by side,
   * and waits for them all. */
  void (*run)(int32_t count,
              void (*work)(int64_t begin, int64_t end, void *context),
              void *context);
} CwiseThreadTeam;

/* Until it is set to null, this thread's calls run on `team`. A launch that is
 * long enough to be interrupted still runs on cwise's threads. Returns the team
 * that was set before. */
CWISE_EXPORT const CwiseThreadTeam *
cwiseSetThreadTeam(const CwiseThreadTeam *team);

#ifdef __cplusplus
}
#endif

#endif /* CWISE_C_THREADS_H */
