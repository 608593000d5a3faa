#include "core/sim/exec/special_registers.h"

#include "core/sim/exec/address_map.h"
#include "core/sim/exec/memory.h"
#include "core/sim/exec/program.h"

namespace kp::sim {
namespace {

using RegisterValue = std::uint32_t;
using Place = const WarpPlace&;

template <RegisterValue (*Value)(Place, unsigned axis)>
void uniform(Place place, unsigned axis, Lanes<RegisterValue>& values) {
    values.fill(Value(place, axis));
}

template <RegisterValue (*Value)(unsigned lane)>
void byLane(Place /*place*/, unsigned /*axis*/, Lanes<RegisterValue>& values) {
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        values[lane] = Value(lane);
}

template <RegisterValue Value>
void fixed(Place /*place*/, unsigned /*axis*/, Lanes<RegisterValue>& values) {
    values.fill(Value);
}

void threadIndex(Place place, unsigned axis, Lanes<RegisterValue>& values) {
    const auto member = std::array{&Dim3::x, &Dim3::y, &Dim3::z}.at(axis);
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        values[lane] = place.threads[lane].*member;
}

// clang-format off
Dim3 clusterOf(Place place) { return place.geometry.cluster.value_or(Dim3()); }

RegisterValue blockSize(Place place, unsigned axis) { return place.geometry.block[axis]; }
RegisterValue blockIndex(Place place, unsigned axis) { return place.block[axis]; }
RegisterValue gridSize(Place place, unsigned axis) { return place.geometry.grid[axis]; }
RegisterValue clusterSize(Place place, unsigned axis) { return clusterOf(place)[axis]; }
RegisterValue clusterIndex(Place place, unsigned axis) { return place.block[axis] / clusterOf(place)[axis]; }
RegisterValue clusterCount(Place place, unsigned axis) { return place.geometry.grid[axis] / clusterOf(place)[axis]; }
RegisterValue indexInCluster(Place place, unsigned axis) { return place.block[axis] % clusterOf(place)[axis]; }
RegisterValue clusterVolume(Place place, unsigned /*axis*/) { return static_cast<RegisterValue>(clusterOf(place).volume()); }
RegisterValue hasClusters(Place place, unsigned /*axis*/) { return place.geometry.cluster ? 1 : 0; }
RegisterValue warpIndex(Place place, unsigned /*axis*/) { return place.warp; }
RegisterValue multiprocessor(Place place, unsigned /*axis*/) { return place.block.x % place.geometry.multiprocessors; }
RegisterValue multiprocessors(Place place, unsigned /*axis*/) { return place.geometry.multiprocessors; }
RegisterValue dynamicSharedBytes(Place place, unsigned /*axis*/) { return place.geometry.dynamicSharedBytes; }

RegisterValue laneIndex(unsigned lane) { return lane; }
RegisterValue lanesBelow(unsigned lane) { return laneBit(lane) - 1; }
RegisterValue lanesUpTo(unsigned lane) { return lanesBelow(lane) | laneBit(lane); }
RegisterValue lanesAbove(unsigned lane) { return ~lanesUpTo(lane); }
RegisterValue lanesFrom(unsigned lane) { return ~lanesBelow(lane); }
// clang-format on

RegisterValue rankInCluster(Place place, unsigned /*axis*/) {
    const Dim3 size = clusterOf(place);
    return (indexInCluster(place, 2) * size.y + indexInCluster(place, 1)) * size.x + indexInCluster(place, 0);
}

struct Entry {
    std::string_view name;
    SpecialRegister::Fill fill;
    Variation variation;
    bool hasAxes = false;
};

/// Cooperative groups find the counter of a grid's barrier through the two environment registers.
template <unsigned Shift>
RegisterValue gridWorkspace(Place place, unsigned /*axis*/) {
    return place.geometry.isCooperative ? static_cast<RegisterValue>(addresses::ofRegion(GridWorkspaceRegion) >> Shift)
                                        : 0;
}

constexpr std::array entries{
    Entry{"%tid", threadIndex, Variation::ByThread, true},
    Entry{"%ntid", uniform<blockSize>, Variation::None, true},
    Entry{"%ctaid", uniform<blockIndex>, Variation::ByBlock, true},
    Entry{"%nctaid", uniform<gridSize>, Variation::None, true},
    Entry{"%clusterid", uniform<clusterIndex>, Variation::ByBlock, true},
    Entry{"%nclusterid", uniform<clusterCount>, Variation::None, true},
    Entry{"%cluster_ctaid", uniform<indexInCluster>, Variation::ByBlock, true},
    Entry{"%cluster_nctaid", uniform<clusterSize>, Variation::None, true},
    Entry{"%cluster_ctarank", uniform<rankInCluster>, Variation::ByBlock},
    Entry{"%cluster_nctarank", uniform<clusterVolume>, Variation::None},
    Entry{"%is_explicit_cluster", uniform<hasClusters>, Variation::None},
    Entry{"%laneid", byLane<laneIndex>, Variation::ByThread},
    Entry{"%lanemask_eq", byLane<laneBit>, Variation::ByThread},
    Entry{"%lanemask_lt", byLane<lanesBelow>, Variation::ByThread},
    Entry{"%lanemask_le", byLane<lanesUpTo>, Variation::ByThread},
    Entry{"%lanemask_gt", byLane<lanesAbove>, Variation::ByThread},
    Entry{"%lanemask_ge", byLane<lanesFrom>, Variation::ByThread},
    Entry{"%warpid", uniform<warpIndex>, Variation::ByThread},
    Entry{"%nwarpid", fixed<64>, Variation::None},
    Entry{"%smid", uniform<multiprocessor>, Variation::ByBlock},
    Entry{"%nsmid", uniform<multiprocessors>, Variation::None},
    Entry{"%gridid", fixed<1>, Variation::None},
    Entry{"%dynamic_smem_size", uniform<dynamicSharedBytes>, Variation::None},
    Entry{"%envreg0", fixed<0>, Variation::None},
    Entry{"%envreg1", uniform<gridWorkspace<32>>, Variation::None},
    Entry{"%envreg2", uniform<gridWorkspace<0>>, Variation::None},
};

} // namespace

std::optional<SpecialRegister> SpecialRegister::named(std::string_view name) {
    for (const Entry& entry : entries) {
        if (!name.starts_with(entry.name))
            continue;
        const std::string_view rest = name.substr(entry.name.size());
        if (!entry.hasAxes && rest.empty())
            return SpecialRegister(entry.fill, 0, entry.variation);
        if (entry.hasAxes && (rest == ".x" || rest == ".y" || rest == ".z"))
            return SpecialRegister(entry.fill, static_cast<unsigned>(rest[1] - 'x'), entry.variation);
    }
    return std::nullopt;
}

} // namespace kp::sim
