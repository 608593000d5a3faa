#pragma once

#include "core/ptx/outline.h"

namespace kp {

/// The user's lines that have code in a -G build, by whether any thread came to them. Each list is sorted.
struct LineCoverage {
    std::vector<SourceLine> ran;
    std::vector<SourceLine> notRun;

    /// Adds that of another launch, in which a line may run that did not here. Its lists need not be sorted.
    void add(const LineCoverage& other);
};
KP_MEMBERS(LineCoverage, ran, notRun)

/// What a clean check must add of the code that it did not see; empty where every line ran.
std::string describeLinesNotRun(const std::optional<LineCoverage>& lines);

} // namespace kp
