#pragma once

#include "core/base/members.h"
#include "core/data/buffer_spec.h"

namespace kp {

/// A value is right when it is within `absolute + relative * |expected|`. What is not given suits the type.
struct Tolerance {
    std::optional<double> relative;
    std::optional<double> absolute;

    bool isDefault() const { return !relative && !absolute; }
};
KP_MEMBERS(Tolerance, relative, absolute)

/// The absolute tolerance of the expected values from some magnitude up.
struct ToleranceBand {
    double from = 0;
    double absolute = 0;
};
KP_MEMBERS(ToleranceBand, from, absolute)

/// What one lane of a buffer is held to.
struct Allowance {
    double relative = 0;
    std::vector<ToleranceBand> bands; ///< The highest first. Below the last, there is no absolute tolerance.
    /// The expected values are whole numbers that the type holds exactly, so a neighbour's value is never near enough.
    double wholeBelow = 0;

    /// Two NaNs agree, and so do two infinities of one sign.
    bool accepts(double actual, double expected) const;
    bool isExact() const { return relative == 0 && bands.empty(); }
};
KP_MEMBERS(Allowance, relative, bands, wholeBelow)

/// Reads all of `expected`. A buffer that the kernel left as it was has no rounding errors to excuse.
Allowance allowanceFor(const BufferSpec& spec, const Lane& lane, ByteView expected, const Tolerance& tolerance,
                       bool wasWritten);

} // namespace kp
