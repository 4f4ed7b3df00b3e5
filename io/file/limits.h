#pragma once

#include <cstddef>
#include <cstdint>

// Input size limits. docs/limits.md lists these, and those of expressions in models/classad.
namespace headroom::io::limits {

// Any file.
constexpr size_t kMaxLineBytes = 16 << 20;
constexpr size_t kMaxRecordBytes = 16 << 20;  // One ad, or one row.
constexpr size_t kMaxColumnCount = 4096;
constexpr int64_t kMaxUncheckedBytes = 256 << 20;
constexpr int64_t kMaxCompressionRatio = 200;

// A scenario. Values and their bytes are counted with aliases expanded.
constexpr size_t kMaxScenarioBytes = 4 << 20;
constexpr size_t kMaxScenarioDepth = 50;
constexpr size_t kMaxScenarioValueCount = 200'000;
constexpr size_t kMaxMapKeyCount = 10'000;
constexpr size_t kMaxKeyBytes = 1000;
constexpr size_t kMaxSweepValueCount = 100'000;
constexpr size_t kMaxRunCount = 1'000'000;

// One machine's configuration, or a submit file, with all that it includes.
constexpr size_t kMaxTextBytes = 16 << 20;
constexpr int kMaxFileCount = 1000;
constexpr int kMaxIncludeDepth = 20;
constexpr int kMaxStatementCount = 200'000;
constexpr size_t kMaxConditionDepth = 100;
constexpr int kMaxMacroDepth = 100;
constexpr size_t kMaxMacroBytes = 1 << 20;
constexpr size_t kMaxExpansionBytes = 16 << 20;    // Bytes processed to expand one value.
constexpr size_t kMaxDefinitionBytes = 256 << 20;  // The same, to store all values.
constexpr size_t kMaxListingBytes = 64 << 20;      // The same, to expand all values.
constexpr size_t kMaxSubmitCommandCount = 1000;
constexpr size_t kMaxQueueItemCount = 1'000'000;
constexpr size_t kMaxListedJobCount = 1000;

// The pool.
constexpr size_t kMaxGroupCount = 5000;
constexpr int64_t kMaxNodeCount = 1'000'000;  // In a group.
constexpr int64_t kMaxSlotCount = 2'000'000;
constexpr int64_t kMaxCpuCount = 1'000'000;  // Of a node or a job.
constexpr double kMaxMemoryMib = 1 << 30;    // Of a node or a request.

// The workload.
constexpr int64_t kMaxJobCount = 50'000'000;
constexpr size_t kMaxClassCount = 5000;

}  // namespace headroom::io::limits
