#include "core/sim/exec/launch.h"

#include "core/base/limits.h"

#include <fmt/format.h>

#include <filesystem>

namespace kp::sim {
namespace {

constexpr std::size_t assertOutputBytes = 16U << 10U;

} // namespace

void PrintedText::append(std::uint64_t block, std::string_view text) {
    const std::scoped_lock lock(m_mutex);
    if (isFullFor(block) || text.empty())
        return;
    m_byBlock[block] += text;
    m_bytes += text.size();
    while (m_bytes > m_limitBytes) {
        const auto last = std::prev(m_byBlock.end());
        const std::size_t excess = std::min(m_bytes - m_limitBytes, last->second.size());
        last->second.resize(last->second.size() - excess);
        m_bytes -= excess;
        m_firstCutBlock = last->first;
        if (last->second.empty())
            m_byBlock.erase(last);
    }
}

std::string PrintedText::text() const {
    std::string whole;
    for (const auto& [block, part] : m_byBlock)
        whole += part;
    if (const auto lineEnd = whole.rfind('\n'); isCut() && lineEnd != std::string::npos)
        whole.resize(lineEnd + 1);
    return whole;
}

void FirstOrigin::offer(std::uint64_t block, Origin origin) {
    const std::scoped_lock lock(m_mutex);
    if (wants(block)) {
        m_block = block;
        m_origin = std::move(origin);
    }
}

Launch::Launch(const Program& decoded, const Geometry& shape, GlobalMemory& globals, std::uint64_t sampleBlocks)
    : program(decoded), geometry(shape), memory(globals),
      blockCount(std::min(shape.grid.volume(), sampleBlocks > 0 && sampleBlocks < shape.grid.volume()
                                                   ? alignedUp(sampleBlocks, shape.blocksInCluster())
                                                   : UINT64_MAX)),
      threadIndices(shape.warps()), output(limits::printfBytes), assertOutput(assertOutputBytes) {
    Dim3 next{0, 0, 0};
    for (Lanes<Dim3>& warp : threadIndices) {
        for (Dim3& thread : warp) {
            thread = next;
            next.x = next.x + 1 < shape.block.x ? next.x + 1 : 0;
            if (next.x == 0 && ++next.y == shape.block.y)
                next = {0, 0, next.z + 1};
        }
    }
}

Dim3 Launch::indexOf(std::uint64_t block) const {
    if (!geometry.cluster && !isSampled())
        return coordinatesOf(block, geometry.grid);
    const Dim3 size = geometry.cluster.value_or(Dim3());
    const Dim3 clusters{geometry.grid.x / size.x, geometry.grid.y / size.y, geometry.grid.z / size.z};
    std::uint64_t cluster = block / size.volume();
    if (isSampled() && cluster > 0)
        cluster =
            static_cast<std::uint64_t>(UInt128{cluster} * (clusters.volume() - 1) / (blockCount / size.volume() - 1));
    const Dim3 place = coordinatesOf(cluster, clusters);
    const Dim3 rank = coordinatesOf(block % size.volume(), size);
    return {place.x * size.x + rank.x, place.y * size.y + rank.y, place.z * size.z + rank.z};
}

std::string Launch::describeThread(std::uint64_t block, unsigned thread) const {
    const Dim3 inBlock = coordinatesOf(thread, geometry.block);
    const Dim3 inGrid = indexOf(block);
    return fmt::format("thread ({},{},{}) of block ({},{},{})", inBlock.x, inBlock.y, inBlock.z, inGrid.x, inGrid.y,
                       inGrid.z);
}

std::string Launch::describeSite(Site site, Site from) const {
    const SourceLine& place = program.sites[site];
    if (place.line == 0)
        return "an unknown line";
    if (place.file == program.sites[from].file)
        return fmt::format("line {}", place.line);
    return fmt::format("line {} of {}", place.line, std::filesystem::path(place.file).filename().string());
}

} // namespace kp::sim
