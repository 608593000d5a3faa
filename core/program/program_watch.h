#pragma once

#include "core/program/allocations.h"
#include "core/program/host_source.h"

#include <driver_types.h>
#include <set>

namespace kp {

/// Thrown inside the server for a call that is to fail in the program.
struct CallFailure {
    cudaError_t error = cudaErrorInvalidValue;
    std::string explanation;
    bool isReported = false; ///< A finding tells of it already.
};

/// Thrown inside the server once a finding has left nothing to go on with.
struct RunEnded {};

/// Keeps the account of a program's run, on either runtime: its launches, its copies and its mistakes on the host.
class ProgramWatch {
public:
    ProgramWatch(HostSource& source, const ProgramEvents& events) : m_source(source), m_events(events) {}

    HostSource& source() { return m_source; }
    Allocations& allocations() { return m_allocations; }
    const ProgramEvents& events() const { return m_events; }
    /// So far.
    ProgramRun& run() { return m_run; }

    void addStep(const ProgramStep& step);
    void report(FindingKind kind, std::string message, const SourceLine& place, const SourceLine& other = {});
    /// Tells the events of them, if there is a new one.
    void announceFindings();
    /// Reports a mistake, and fails its call.
    [[noreturn]] void failCall(FindingKind kind, std::string message, const SourceLine& place,
                               const SourceLine& other = {}, cudaError_t error = cudaErrorInvalidValue);
    /// Ends the run, since the program needs something that it cannot have.
    [[noreturn]] void refuse(std::string_view feature, const SourceLine& place);

    /// What the server knows of the failure that the program is about to note.
    void expectFailure(CallFailure failure) { m_expected = std::move(failure); }
    void noteFailure(const runtime::NoteFailure& failure, std::string_view words, const SourceLine& place);
    void noteErrorRead();
    void noteCrash(const runtime::NoteCrash& crash, const SourceLine& place);
    void noteEarlyAccess(const runtime::NoteEarlyAccess& access, const SourceLine& place);
    void noteEarlyTime(const SourceLine& place);
    void noteGpuStep(const runtime::NoteStep& step, std::string_view symbol, const SourceLine& place);

    ProgramRun finish(const ProcessEnding& ending);

private:
    /// True where the address explains the crash.
    bool reportAccess(DeviceAddress address, const SourceLine& place);
    void noteGpuFault(std::string_view errorName, const SourceLine& place);

    HostSource& m_source;
    const ProgramEvents& m_events;
    Allocations m_allocations;
    ProgramRun m_run;
    std::optional<CallFailure> m_expected;
    std::vector<Finding> m_unread; ///< Failures that count unless the program asks for the last error.
    std::optional<Diagnostic> m_lastExplained;
    std::multimap<std::uint64_t, ProgramStep> m_gpuSteps;    ///< By their start.
    std::set<std::pair<std::string, int>> m_refusedLaunches; ///< Their files and lines.
    std::set<std::pair<std::string, int>> m_earlyTimes;      ///< Likewise.
    std::size_t m_announcedFindings = 0;
    std::uint64_t m_unlistedGpuLaunches = 0;
    bool m_hasGpuFault = false;
};

} // namespace kp
