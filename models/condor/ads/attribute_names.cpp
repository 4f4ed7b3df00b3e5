#include "models/condor/ads/attribute_names.h"

#include <algorithm>

namespace headroom::condor {
namespace {

using namespace classad::literals;
using classad::Name;

// clang-format off
constexpr Name kManagedAttributes[] = {
    "JobStatus"_name, "LastJobStatus"_name, "EnteredCurrentStatus"_name, "QDate"_name, "ServerTime"_name,
    "JobStartDate"_name, "JobCurrentStartDate"_name, "ShadowBday"_name, "LastMatchTime"_name,
    "JobCurrentStartExecutingDate"_name, "RemoteWallClockTime"_name, "CumulativeSuspensionTime"_name,
    "JobState"_name, "NumJobStarts"_name, "NumShadowStarts"_name, "JobRunCount"_name, "NumJobMatches"_name,
    "NumJobCompletions"_name, "NumVacates"_name, "NumHolds"_name, "NumHoldsByReason"_name, "HoldReason"_name,
    "HoldReasonCode"_name, "HoldReasonSubCode"_name, "LastHoldReason"_name, "LastHoldReasonCode"_name,
    "LastHoldReasonSubCode"_name, "VacateReasonCode"_name, "VacateReasonSubCode"_name, "ExitBySignal"_name,
    "ExitCode"_name, "ExitSignal"_name, "MemoryUsage"_name, "ResidentSetSize"_name,
    "ResidentSetSize_RAW"_name, "MemoryProvisioned"_name, "CpusProvisioned"_name, "MachineAttrCpus0"_name};

// Attributes of real jobs that are constant or undefined in the model.
constexpr Name kStandardAttributes[] = {
    "RequestMemory"_name, "RequestCpus"_name, "ImageSize"_name, "ImageSize_RAW"_name, "Owner"_name,
    "User"_name, "ClusterId"_name, "ProcId"_name, "JobUniverse"_name, "JobPrio"_name, "Rank"_name,
    "Requirements"_name, "NiceUser"_name, "NumSystemHolds"_name, "NumRestarts"_name, "NumCkpts"_name,
    "RequestDisk"_name, "DiskUsage"_name, "DiskUsage_RAW"_name, "ExecutableSize"_name,
    "TransferInputSizeMB"_name, "AccountingGroup"_name, "AcctGroup"_name, "AcctGroupUser"_name,
    "ProportionalSetSizeKb"_name, "RequestGpus"_name, "MaxJobRetirementTime"_name, "InteractiveJob"_name,
    "CpusUsage"_name, "RemoteUserCpu"_name, "RemoteSysCpu"_name, "JobBatchName"_name, "Cmd"_name};

constexpr Name kStableSlotAttributes[] = {
    "Cpus"_name, "Memory"_name, "VirtualMemory"_name, "SlotID"_name, "VirtualMachineID"_name,
    "SlotTypeID"_name, "SlotType"_name, "PartitionableSlot"_name, "DynamicSlot"_name, "TotalCpus"_name,
    "DetectedCpus"_name, "TotalMemory"_name, "DetectedMemory"_name, "TotalVirtualMemory"_name,
    "TotalSlotCpus"_name, "TotalSlotMemory"_name, "Disk"_name, "TotalDisk"_name, "TotalSlotDisk"_name,
    "KeyboardIdle"_name, "ConsoleIdle"_name, "KFlops"_name, "Arch"_name, "OpSys"_name, "OpSysAndVer"_name,
    "OpSysName"_name, "OpSysShortName"_name, "OpSysMajorVer"_name, "HasFileTransfer"_name, "Offline"_name,
    "Machine"_name, "Name"_name, "State"_name, "Activity"_name, "RemoteOwner"_name, "RemoteUser"_name,
    "CurrentRank"_name, "LoadAvg"_name, "CondorLoadAvg"_name, "Start"_name, "SlotWeight"_name,
    "MachineMaxVacateTime"_name, "AcceptedWhileDraining"_name, "JobStart"_name, "TotalJobRunTime"_name,
    "TotalJobSuspendTime"_name, "TotalClaimRunTime"_name};

constexpr Name kVolatileSlotAttributes[] = {
    "ClockMin"_name, "ClockDay"_name, "MyCurrentTime"_name, "EnteredCurrentState"_name,
    "EnteredCurrentActivity"_name, "TotalLoadAvg"_name, "TotalCondorLoadAvg"_name, "NumDynamicSlots"_name,
    "TotalSlots"_name, "Draining"_name};
// clang-format on

}  // namespace

bool is_managed_by_htcondor(Name name) { return std::ranges::contains(kManagedAttributes, name); }
bool is_job_attribute(Name name) {
  return is_managed_by_htcondor(name) || std::ranges::contains(kStandardAttributes, name);
}

bool is_volatile_slot_attribute(Name name) { return std::ranges::contains(kVolatileSlotAttributes, name); }
bool is_slot_attribute(Name name) {
  return std::ranges::contains(kStableSlotAttributes, name) || is_volatile_slot_attribute(name);
}
bool is_clock_attribute(Name name) {
  return name == "ClockMin"_name || name == "ClockDay"_name || name == "MyCurrentTime"_name ||
         name == "ServerTime"_name;
}

}  // namespace headroom::condor
