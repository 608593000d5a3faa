#include "core/program/program_watch.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/binary/demangle.h"

#include <csignal>

namespace kp {
namespace {

/// Errors that a kernel causes, and that every later call returns.
bool isKernelFault(std::int32_t error) {
    return error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout || error == cudaErrorAssert ||
           (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
}

std::string describeCrash(const runtime::NoteCrash& crash) {
    constexpr std::uint64_t nearNull = 1U << 16U;
    if (crash.signal == SIGABRT)
        return "The program aborted, as after a failed assert, an uncaught exception or damage to the heap.";
    if (crash.signal == SIGFPE)
        return "The program divided an integer by zero.";
    if (crash.signal == SIGILL)
        return "The program met an illegal instruction, as where a function ends without returning its value.";
    const bool isAddressKnown = crash.address != 0 || crash.registers == decltype(crash.registers){};
    if (isAddressKnown && crash.address < nearNull)
        return "The program crashed: it used a null pointer.";
    return "The program crashed: it used memory that is not its own. Check the indices and pointers here, and the "
           "sizes of local arrays, which must fit the stack.";
}

ProgramCopyKind copyKindOf(runtime::StepKind kind) {
    switch (kind) {
    case runtime::StepKind::HostToDevice:
        return ProgramCopyKind::HostToDevice;
    case runtime::StepKind::DeviceToHost:
        return ProgramCopyKind::DeviceToHost;
    case runtime::StepKind::Fill:
        return ProgramCopyKind::Fill;
    default:
        return ProgramCopyKind::DeviceToDevice;
    }
}

} // namespace

void ProgramWatch::addStep(const ProgramStep& step) {
    if (m_run.steps.size() < limits::programSteps)
        m_run.steps.push_back(step);
    m_events.onStep(step);
}

void ProgramWatch::report(FindingKind kind, std::string message, const SourceLine& place, const SourceLine& other) {
    mergeFindings(m_run.findings, {{kind, std::move(message), place.file, place.line, other.file, other.line}});
}

void ProgramWatch::failCall(FindingKind kind, std::string message, const SourceLine& place, const SourceLine& other,
                            cudaError_t error) {
    report(kind, std::move(message), place, other);
    throw CallFailure{.error = error, .isReported = true};
}

void ProgramWatch::refuse(std::string_view feature, const SourceLine& place) {
    report(FindingKind::Unsupported,
           fmt::format("The program needs {}, which Kernelpad's CUDA runtime does not have. It can run on a GPU of "
                       "this machine, with NVIDIA's.",
                       feature),
           place);
    throw RunEnded{};
}

void ProgramWatch::noteGpuFault(std::string_view errorName, const SourceLine& place) {
    if (!std::exchange(m_hasGpuFault, true)) {
        report(FindingKind::Fault,
               fmt::format("A kernel before this call failed with {}. The simulator can name its line and thread.",
                           errorName),
               place);
    }
}

void ProgramWatch::noteFailure(const runtime::NoteFailure& failure, std::string_view words, const SourceLine& place) {
    std::vector<std::string_view> parts = splitLines(words);
    parts.resize(3);
    const std::string_view function = parts[0].substr(0, std::min(parts[0].find("_v"), parts[0].find("_pt")));
    const bool isLibrarys = failure.error < 0;
    std::optional<CallFailure> expected = std::exchange(m_expected, std::nullopt);
    if (!expected || (expected->error != failure.error && !isLibrarys))
        expected = CallFailure{.explanation = std::string(parts[2])};
    if (isKernelFault(failure.error))
        return noteGpuFault(parts[1], place);
    if (failure.isLaunch != 0 || contains(function, "Launch"))
        m_refusedLaunches.emplace(place.file, place.line);
    if (expected->isReported || failure.error == cudaErrorCudartUnloading)
        return;

    const std::string what =
        fmt::format("{} failed with {}", failure.isLaunch != 0 ? "This launch" : function, parts[1]);
    const std::string why = expected->explanation.empty() ? "" : ' ' + expected->explanation;
    if (!why.empty())
        m_lastExplained = {Severity::Note, place.file, place.line, 0, what + '.' + why};
    if (place.line == 0 || (failure.isLaunch == 0 && !m_source.discardsResult(place, function)))
        return;
    const std::string_view neglect = failure.isLaunch != 0
                                         ? "so its kernel did not run, and the program did not ask cudaGetLastError()"
                                         : "and the program ignores that";
    mergeFindings(isLibrarys ? m_run.findings : m_unread,
                  {{FindingKind::IgnoredError, fmt::format("{}, {}.{}", what, neglect, why), place.file, place.line}});
}

void ProgramWatch::noteErrorRead() {
    m_unread.clear();
}

bool ProgramWatch::reportAccess(DeviceAddress address, const SourceLine& place) {
    const ProgramAllocation* memory = m_allocations.around(address);
    if (memory == nullptr || memory->kind == runtime::MemoryKind::Registered)
        return false;
    const std::string name = memory->description();
    if (memory->kind == runtime::MemoryKind::Device) {
        report(FindingKind::DevicePointer,
               fmt::format("The host used {}, which is the device's memory, and crashed. Copy it with cudaMemcpy, or "
                           "allocate it with cudaMallocManaged.",
                           name),
               place, memory->place);
    } else if (memory->freedAt) {
        report(FindingKind::UseAfterFree, fmt::format("The host used {}, which had been freed, and crashed.", name),
               place, *memory->freedAt);
    } else if (constexpr std::uint64_t headerBytes = 16; memory->range.address - address <= headerBytes) {
        report(FindingKind::OutOfBounds,
               fmt::format("The host used the bytes just before {}, and crashed. Check the index, and free such memory "
                           "with cudaFree or cudaFreeHost, not with free or delete.",
                           name),
               place);
    } else {
        report(FindingKind::OutOfBounds,
               fmt::format("The host used byte {} of {}, which has {}, and crashed.",
                           static_cast<std::int64_t>(address - memory->range.address), name,
                           counted(memory->range.bytes, "byte")),
               place);
    }
    return true;
}

void ProgramWatch::noteCrash(const runtime::NoteCrash& crash, const SourceLine& place) {
    const auto explains = [&](DeviceAddress address) { return address != 0 && reportAccess(address, place); };
    if (explains(crash.address) || std::ranges::any_of(crash.registers, explains))
        return;
    // An abort is then how the program, or Thrust, answers an error.
    if (crash.signal != SIGABRT || m_run.findings.empty())
        report(FindingKind::Crash, describeCrash(crash), place);
}

void ProgramWatch::noteEarlyAccess(const runtime::NoteEarlyAccess& access, const SourceLine& place) {
    const ProgramAllocation* memory = m_allocations.holding(access.address);
    const std::string name = memory != nullptr ? memory->description() : "memory";
    const std::string mistake =
        access.use == runtime::Use::Written
            ? fmt::format("used {} without waiting for the launch or the copy that writes it", name)
            : fmt::format("changed {} without waiting for the copy that reads it", name);
    report(FindingKind::Race,
           fmt::format("The host {}. On a GPU that may not have ended. Call cudaDeviceSynchronize() or "
                       "cudaStreamSynchronize() first.",
                       mistake),
           place, m_source.callerOf(access.work));
}

void ProgramWatch::noteEarlyTime(const SourceLine& place) {
    if (m_earlyTimes.emplace(place.file, place.line).second) {
        m_events.onDiagnostic(
            {Severity::Warning, place.file, place.line, 0,
             "The program has not waited for the second event. If a GPU has not reached it, "
             "cudaEventElapsedTime fails with cudaErrorNotReady. Call cudaEventSynchronize() first."});
    }
}

void ProgramWatch::announceFindings() {
    if (std::exchange(m_announcedFindings, m_run.findings.size()) != m_run.findings.size())
        m_events.onFindings(m_run.findings);
}

void ProgramWatch::noteGpuStep(const runtime::NoteStep& step, std::string_view symbol, const SourceLine& place) {
    const bool isLaunch = step.kind == runtime::StepKind::Launch;
    if (m_gpuSteps.size() == limits::programSteps) {
        m_unlistedGpuLaunches += isLaunch ? 1 : 0;
        return;
    }
    // A kernel that faulted has no end.
    const auto microseconds = step.startNs > 0 && step.endNs > step.startNs
                                  ? std::optional(static_cast<double>(step.endNs - step.startNs) / 1000)
                                  : std::nullopt;
    const std::uint64_t start = step.startNs > 0 ? step.startNs : UINT64_MAX;
    if (!isLaunch) {
        m_gpuSteps.emplace(start, ProgramCopy{copyKindOf(step.kind), "", place, step.bytes, microseconds});
        return;
    }
    m_gpuSteps.emplace(start, ProgramLaunch{0,
                                            std::string(withoutParameterList(demangle(std::string(symbol)))),
                                            place,
                                            {step.grid[0], step.grid[1], step.grid[2]},
                                            {step.block[0], step.block[1], step.block[2]},
                                            static_cast<std::uint32_t>(step.bytes),
                                            microseconds});
}

ProgramRun ProgramWatch::finish(const ProcessEnding& ending) {
    for (auto& [start, step] : m_gpuSteps) {
        auto* launch = std::get_if<ProgramLaunch>(&step);
        // CUPTI has a record of a launch that the driver refused, too.
        if (launch != nullptr && !launch->microseconds &&
            m_refusedLaunches.contains({launch->place.file, launch->place.line}))
            continue;
        if (launch != nullptr)
            launch->number = ++m_run.launchCount;
        addStep(step);
    }
    m_run.launchCount += m_unlistedGpuLaunches;
    m_run.ending = ending;
    // These came first, and often cause the others.
    m_run.findings.insert(m_run.findings.begin(), m_unread.begin(), m_unread.end());
    if (ending.status != 0 && m_run.findings.empty() && m_lastExplained)
        m_events.onDiagnostic(*m_lastExplained);
    return std::move(m_run);
}

} // namespace kp
