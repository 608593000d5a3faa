#pragma once

#include "core/base/members.h"
#include "core/data/comparison.h"
#include "core/data/summary.h"

#include <algorithm>
#include <functional>

namespace kp {

struct Expectation {
    std::size_t buffer = 0;
    BufferSpec contents; ///< With the buffer's element and count.
    std::string against;
    bool isAdvisory = false;        ///< Other values may be right too, so a difference gives no verdict.
    std::optional<Tolerance> limit; ///< Of advisory values: a difference beyond it is wrong after all.
    bool hasBitFields = false;
};
KP_MEMBERS(Expectation, buffer, contents, against, isAdvisory, limit, hasBitFields)

/// What a run's buffers are compared with, with every expression evaluated.
struct CheckPlan {
    std::vector<Expectation> expectations;
    /// Results that the worker was told to keep under this id stand for the buffers that have no expectation.
    std::string referenceId;
    std::string referenceName;
    std::vector<std::size_t> unchecked;
    /// The device variables that the kernel's code names. One of them that the reference writes is a result, even if
    /// the kernel leaves it as it was. Any other may be the reference's own scratch space.
    std::vector<std::string> usedVariables;
    Tolerance tolerance;
    bool seeksNotFinite = false;

    /// For a comparison with a reference, which gives a verdict where these cannot.
    void dropAdvisory() { std::erase_if(expectations, std::mem_fn(&Expectation::isAdvisory)); }
};
KP_MEMBERS(CheckPlan, expectations, referenceId, referenceName, unchecked, usedVariables, tolerance, seeksNotFinite)

struct NotFiniteValues {
    std::size_t buffer = 0;
    ValueSummary summary;
};
KP_MEMBERS(NotFiniteValues, buffer, summary)

struct CheckOutcome {
    std::vector<BufferCheck> checks;
    std::vector<NotFiniteValues> notFinite; ///< The written buffers that have more of them than before the run.
    std::vector<std::string> uncompared;    ///< What the kernel or its reference wrote, and the other has no match for.

    bool isRight() const { return std::ranges::all_of(checks, &BufferCheck::isRight); }
};
KP_MEMBERS(CheckOutcome, checks, notFinite, uncompared)

} // namespace kp
