#pragma once

#include <cstddef>
#include <functional>

namespace headroom::analysis {

// Calls `task(i)` for each i below `count` on up to `thread_count` threads (0: one per core). The returned
// callbacks run serially in order of i, so output is independent of threads. The number of pending callbacks
// is bounded. Rethrows the exception with the lowest i.
using CompletionCallback = std::function<void()>;
void run_in_parallel(size_t count, int thread_count, const std::function<CompletionCallback(size_t)>& task);

}  // namespace headroom::analysis
