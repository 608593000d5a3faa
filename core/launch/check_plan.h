#pragma once

#include "core/data/buffer_text.h"
#include "core/data/comparison.h"
#include "core/data/summary.h"
#include "core/launch/launch_setup.h"

namespace kp {

struct Expectation {
    std::size_t buffer = 0;
    BufferSpec contents; ///< With the buffer's element and count.
    std::string against;
};

/// What a run's buffers are held to, with every expression evaluated.
struct CheckPlan {
    std::vector<Expectation> expectations;
    /// Results that the worker was told to keep under this id stand for the buffers that have no expectation.
    std::string referenceId;
    std::string referenceName;
    std::vector<std::size_t> unchecked;
    Tolerance tolerance;
    bool seeksNotFinite = false;
};

struct NotFiniteValues {
    std::size_t buffer = 0;
    ValueSummary summary;
};

struct CheckOutcome {
    std::vector<BufferCheck> checks;
    std::vector<NotFiniteValues> notFinite; ///< The written buffers that have more of them than before the run.

    bool isRight() const;
};

/// The expectations and the tolerance; the reference is the caller's to add. Throws SetupError.
CheckPlan planChecks(const CheckSetup& setup, std::span<const BufferSpec> buffers, const BufferContext& context);

/// The index of the buffer, or Error listing the names.
std::size_t findBuffer(std::span<const BufferSpec> buffers, std::string_view name);

} // namespace kp
