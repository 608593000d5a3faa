#pragma once

#include "core/debug/leaves.h"
#include "core/debug/thread_path.h"

namespace kp::debug {

/// Who set a byte.
struct Setter {
    Tick tick = never;
    unsigned thread = 0;
    sim::Site site = 0;
};

/// Some bytes as they were at a moment.
struct Image {
    explicit Image(std::size_t size) : bytes(size), setters(size), isKnown(size) {}

    Bytes bytes;
    std::vector<Setter> setters; ///< Without a tick where the block had not set it.
    std::vector<bool> isKnown;
};

/// What the block had written to a spot from `since` up to `moment`.
Image imageOf(const BlockTrace& trace, const Spot& spot, Tick since, Tick moment);

/// The variables and the memory that a thread sees at one of its stops, by their names in the source. All that it is
/// given must outlive it.
class ThreadState {
public:
    ThreadState(const BlockTrace& trace, const ThreadPath& path, std::size_t stop, std::span<const BufferSpec> buffers)
        : m_trace(trace), m_source(trace.program->source), m_path(path), m_stop(path.stops().at(stop)),
          m_buffers(buffers) {}

    const BlockTrace& trace() const { return m_trace; }
    const ThreadPath& path() const { return m_path; }
    const Stop& stop() const { return m_stop; }
    const sim::SourceVariable& variable(std::uint32_t number) const { return m_source.variables[number]; }

    /// Those in scope that have been declared, but for shared arrays. The outermost come first.
    std::vector<std::uint32_t> visibleVariables() const;
    /// The first few.
    std::vector<Leaf> leavesOf(std::uint32_t variable) const;
    /// As far as leavesOf() reaches, for a lane of the thread's warp.
    Image valueOf(std::uint32_t variable, unsigned lane, Tick moment) const;
    /// Of a number or a part of one that is in scope, such as "p.low", and of threadIdx.x and its kin.
    std::optional<Number> lookUp(const std::string& written) const;

    /// What the thread's access has touched. Empty for local memory that is no variable of the user's.
    std::vector<Leaf> leavesAt(const TracedAccess& access) const;
    /// A pointer reads as "x + 17", and an enumerator by its name.
    std::string textOf(const Leaf& leaf, const std::uint8_t* value) const;

private:
    /// "tile[3][1]" from "tile[y][x + 1]".
    std::string withIndicesEvaluated(std::string_view name) const;
    std::optional<Number> lookUpShared(const std::string& name) const;

    struct Local {
        const sim::SourceVariable* variable = nullptr;
        std::uint64_t start = 0;
    };

    bool isInScope(std::uint32_t scope, const Stop& stop) const;
    /// Of this function or a caller, at an offset in a thread's local memory.
    std::optional<Local> localAt(std::uint64_t offset) const;
    const sim::SourceVariable* variableOf(MemoryId memory) const;
    std::string pointerText(DeviceAddress address, std::uint64_t elementBytes) const;

    const BlockTrace& m_trace;
    const sim::SourceInfo& m_source;
    const ThreadPath& m_path;
    const Stop& m_stop;
    std::span<const BufferSpec> m_buffers;
};

} // namespace kp::debug
