#include "analysis/experiment/parallel.h"

#include <tbb/info.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <exception>

namespace headroom::analysis {

void run_in_parallel(size_t count, int thread_count, const std::function<CompletionCallback(size_t)>& task) {
  // Keeps the other threads busy while one slow task blocks the ordered stage.
  constexpr size_t kMaxPendingPerThread = 16;
  if (thread_count == 1 || count <= 1) {
    for (size_t index = 0; index < count; ++index) task(index)();
    return;
  }
  const int core_count = tbb::info::default_concurrency();
  tbb::task_arena arena(thread_count == 0 ? core_count : std::min(thread_count, core_count));
  size_t next_index = 0;
  const auto emit_index = [&](tbb::flow_control& control) {
    if (next_index == count) control.stop();
    return next_index++;
  };
  const auto run_task = [&](size_t index) -> CompletionCallback {
    try {
      return task(index);
    } catch (...) {
      return [error = std::current_exception()] { std::rethrow_exception(error); };
    }
  };
  arena.execute([&] {
    tbb::parallel_pipeline(
        kMaxPendingPerThread * arena.max_concurrency(),
        tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order, emit_index) &
            tbb::make_filter<size_t, CompletionCallback>(tbb::filter_mode::parallel, run_task) &
            tbb::make_filter<CompletionCallback, void>(
                tbb::filter_mode::serial_in_order, [](const CompletionCallback& callback) { callback(); }));
  });
}

}  // namespace headroom::analysis
