#pragma once

#include "core/tune/configurator.h"

namespace kp {

/// The candidates of one problem.
struct SizeGroup {
    Config sizes;
    std::vector<SweepPoint> candidates;
};

/// Marks as sizes the sweeps that change the shape or the type of the largest buffer, and the arguments that are
/// named like sizes. Throws SetupError where the launch cannot be planned for any of the first few candidates.
void findSizes(BuildFlow& builds, const TuneSubject& subject, std::span<const SweepPoint> candidates,
               Configurator& configurator, const std::stop_token& stop);

std::vector<SizeGroup> groupBySize(std::span<const Sweep> sweeps, std::vector<SweepPoint> candidates);

} // namespace kp
