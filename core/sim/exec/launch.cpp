#include "core/sim/exec/launch.h"

#include "core/base/limits.h"

#include <fmt/format.h>

#include <filesystem>

namespace kp::sim {
namespace {

constexpr std::size_t assertOutputBytes = 16U << 10U;

Dim3 clustersOf(const Geometry& geometry) {
    const Dim3 size = geometry.cluster.value_or(Dim3());
    return {geometry.grid.x / size.x, geometry.grid.y / size.y, geometry.grid.z / size.z};
}

/// Its number in the whole grid.
std::uint64_t sampledCluster(const Launch& launch, std::uint64_t ordinal) {
    return spreadOver(clustersOf(launch.geometry).volume(), launch.sampledClusters, ordinal);
}

/// Unless it runs anyway, or lies outside the grid.
void addCluster(Launch& launch, const Dim3& block) {
    const Dim3 size = launch.geometry.cluster.value_or(Dim3());
    const Dim3 clusters = clustersOf(launch.geometry);
    const Dim3 place{block.x / size.x, block.y / size.y, block.z / size.z};
    if (place.x >= clusters.x || place.y >= clusters.y || place.z >= clusters.z ||
        std::ranges::count(launch.furtherClusters, place) > 0)
        return;
    const std::uint64_t number = linearOf(place, clusters);
    if (launch.sampledClusters > 0 && number == 0)
        return;
    if (launch.sampledClusters > 1) {
        const UInt128 last = clusters.volume() - 1;
        const auto ordinal =
            static_cast<std::uint64_t>((UInt128{number} * (launch.sampledClusters - 1) + last - 1) / last);
        if (sampledCluster(launch, ordinal) == number)
            return;
    }
    launch.furtherClusters.push_back(place);
}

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

Launch::Launch(const Program& decoded, const Geometry& shape, GlobalMemory& globals, const SimulationOptions& options)
    : program(decoded), geometry(shape), memory(globals),
      sampledClusters(options.onlyBlock ? 0 : clustersOf(shape).volume()), threadIndices(shape.warps()),
      output(limits::printfBytes), assertOutput(assertOutputBytes) {
    const std::uint64_t size = shape.blocksInCluster();
    if (options.sampleBlocks > 0)
        sampledClusters = std::min(sampledClusters, (options.sampleBlocks - 1) / size + 1);
    for (const Dim3& block : options.onlyBlock ? std::vector{*options.onlyBlock} : options.suspects)
        addCluster(*this, block);
    blockCount = (sampledClusters + furtherClusters.size()) * size;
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

void Launch::noteSuspicion(Site site, std::uint64_t block) {
    const std::scoped_lock lock(endingMutex);
    std::uint64_t& first = firstSuspects.try_emplace(site, block).first->second;
    first = std::min(first, block);
}

std::vector<Dim3> Launch::suspects() const {
    std::vector<Dim3> blocks;
    for (const auto& [site, block] : firstSuspects)
        blocks.push_back(indexOf(block));
    return blocks;
}

Dim3 Launch::indexOf(std::uint64_t block) const {
    if (!geometry.cluster && furtherClusters.empty() && !isSampled())
        return coordinatesOf(block, geometry.grid);
    const Dim3 size = geometry.cluster.value_or(Dim3());
    const std::uint64_t cluster = block / size.volume();
    const Dim3 place = cluster < sampledClusters ? coordinatesOf(sampledCluster(*this, cluster), clustersOf(geometry))
                                                 : furtherClusters[cluster - sampledClusters];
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
    const std::string file =
        place.file == program.sites[from].file ? "" : " of " + std::filesystem::path(place.file).filename().string();
    const Site caller = program.callers[site];
    return fmt::format("line {}{}{}", place.line, file,
                       caller != 0 ? fmt::format(" (called from {})", describeSite(caller, site)) : "");
}

} // namespace kp::sim
