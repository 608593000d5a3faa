#pragma once

#include "app/kpad/report.h"
#include "core/machine/run_flow.h"
#include "core/run/run.h"

/// The parts of `kpad run`'s report. Standard output is the kernel's own, so the text goes to standard error.
namespace kp::cli {

void startRunReport(Report& report);
void reportPlan(const Kernel& kernel, const LaunchSetup& setup, const PlannedLaunch& planned, Report& report);
/// After reportPlan(): says where each field comes from.
void reportOrigins(const RunRequest& run, Report& report);
void reportReference(const Reference& reference, Report& report);
/// The keys of the fields.
Json fieldsJson(std::span<const FieldId> fields);
/// `isFallback` where the user did not ask for the simulator.
void reportDevice(const DeviceInfo& device, bool isFallback, Report& report);
void reportLaunch(const RunResult& result, Report& report);
/// The first few elements of a buffer.
void reportPreview(const BufferSpec& buffer, ByteView elements, Report& report);
void reportTiming(const Timing& timing, const PlannedLaunch& planned, Report& report);
void reportHints(std::span<const Finding> hints, Report& report);
/// Fails the report. `hint`, which may be empty, says what to try next. A whole program has no `run`.
void reportFindings(std::span<const Finding> findings, std::string_view hint, Report& report, const Run* run = nullptr);

Json dimensionsJson(const Dim3& size);
void narrate(const Report& report, std::string_view line);
/// "k.cu:12: ", or nothing for an unknown place.
std::string placePrefix(const std::string& file, int line);

} // namespace kp::cli
