#pragma once

#include "core/program/footprint.h"
#include "core/program/program_watch.h"
#include "core/sim/simulator.h"

namespace kp {

/// Follows what a program's launches and copies do with its memory on the local simulator. It knows what wrote each
/// allocation last. In a check it also finds races between streams, and results that were only partly written.
class MemoryWatch {
public:
    MemoryWatch(Simulator& simulator, ProgramWatch& watch, bool checks)
        : m_simulator(simulator), m_watch(watch), m_checks(checks) {}

    bool checks() const { return m_checks; }

    void noteAllocation(const ProgramAllocation& allocation);
    /// Before it is freed, or as the program ends.
    void noteLastUse(const ProgramAllocation& allocation);
    void noteOrder(runtime::StreamPosition own, ByteView before);

    /// `what` is "copy" or "fill". A range is empty where it is not the device's, or has gaps.
    void noteTransfer(std::string_view what, DeviceRange target, DeviceRange source, const SourceLine& place);
    void noteWriter(DeviceAddress address, std::string_view what, const SourceLine& place);
    /// For a range that the host is about to get.
    void noteResult(DeviceRange range, const SourceLine& place);

    void beforeLaunch();
    void afterLaunch(const ProgramLaunch& launch);

private:
    struct StreamWork {
        runtime::StreamPosition own{};
        std::map<std::uint64_t, std::uint64_t> before; ///< The position that it waits for, by stream.
        std::string name;
        SourceLine place;
        std::unique_ptr<Footprint> footprint;
    };

    void finishWork(std::string name, const SourceLine& place);
    void hint(const ProgramAllocation& allocation, const sim::WrittenBytes& written, std::uint64_t first,
              std::uint64_t end, const SourceLine& place);

    Simulator& m_simulator;
    ProgramWatch& m_watch;
    bool m_checks;
    std::optional<StreamWork> m_work;
    std::deque<StreamWork> m_earlier;
};

} // namespace kp
