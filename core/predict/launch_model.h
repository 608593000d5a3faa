#pragma once

#include "core/device/occupancy.h"
#include "core/predict/multiprocessor.h"

#include <set>

namespace kp::predict {

/// One launch on one GPU: a sample of its blocks, and what follows from that for the whole grid.
class LaunchModel {
public:
    /// Runs the sample, within `work` instructions if one block allows that. The image must be prepared for the launch.
    /// Throws Error for a launch that the GPU would refuse, as Emulator::run() does, and for a stop.
    LaunchModel(const sass::MachineCode& code, const KernelLaunch& launch, const KernelResources& resources,
                sass::DeviceImage& image, const GpuProfile& gpu, L2State l2, std::uint64_t work,
                const std::stop_token& stop);

    struct Estimate {
        double cycles = 0; ///< Of the whole grid, without the launch's own cost.
        Course course;     ///< Of the part that was followed.
        /// The share of `cycles` for which each unit is busy.
        UnitShares use{};
        bool waitsForOneBlock = false; ///< Which takes longer than all the others together.
    };
    Estimate estimate(const Mending& mending, const std::stop_token& stop) const;

    /// At most two, as each takes an estimate: all the wasteful lines of each kind, or of the only kind and its worst.
    std::vector<Mending> mendingsWorthTrying() const;

    const MemoryTraffic& traffic() const { return m_traffic; }
    const Occupancy& occupancy() const { return m_occupancy; }
    std::uint64_t blocksInGrid() const { return m_blocksInGrid; }
    const std::set<std::string>& skipped() const { return m_skipped; }
    /// The standard error of the sample's mean work, as a share of that.
    double samplingError() const;

private:
    Assignment assignment(std::uint64_t blocks) const;
    const sass::BlockIssues& longestBlock() const { return m_outlier ? *m_outlier : m_sample.back(); }
    /// The standard deviation of the blocks' work, as a share of its mean.
    double unevenness() const;

    const GpuProfile& m_gpu;
    std::vector<StepCost> m_costs;
    std::size_t m_lines;
    std::uint64_t m_blocksInGrid;
    std::uint64_t m_work;
    Occupancy m_occupancy;
    std::vector<sass::BlockIssues> m_sample;    ///< By their work, ascending.
    std::optional<sass::BlockIssues> m_outlier; ///< The first or last block, if it has more work than any of those.
    double m_meanWork = 0;
    MemoryTraffic m_traffic;
    std::set<std::string> m_skipped;
};

} // namespace kp::predict
