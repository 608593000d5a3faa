#pragma once

#include "core/base/members.h"
#include "core/data/value_source.h"

#include <stop_token>

namespace kp {

/// A value is right when it is within `absolute + relative * |expected|`. What is not given suits the type.
struct Tolerance {
    std::optional<double> relative;
    std::optional<double> absolute;
};
KP_MEMBERS(Tolerance, relative, absolute)

/// What one lane of a buffer is held to.
struct Allowance {
    double relative = 0;
    double absolute = 0;
    /// The expected values are whole numbers that the type holds exactly, so a neighbour's value is never near enough.
    double wholeBelow = 0;

    /// Two NaNs agree, and so do two infinities of one sign.
    bool accepts(double actual, double expected) const;
};
KP_MEMBERS(Allowance, relative, absolute, wholeBelow)

struct Mismatch {
    std::uint64_t element = 0;
    std::string place; ///< "c[3, 17].x".
    std::string actual;
    std::string expected;
    double error = 0;
};
KP_MEMBERS(Mismatch, element, place, actual, expected, error)

struct BufferCheck {
    std::size_t buffer = 0;
    std::string name;
    std::string against; ///< "ref.npy", "the formula", "naive".
    std::uint64_t elements = 0;
    std::uint64_t differing = 0;
    std::uint64_t untouched = 0; ///< Those of the differing that still hold what they held before.
    bool wasWritten = true;
    std::optional<Mismatch> first;
    std::optional<Mismatch> worst;
    double largestError = 0;           ///< Among the finite ones, right or wrong.
    std::vector<Allowance> allowances; ///< For each lane.
    std::string problem;               ///< Why it could not be compared.

    bool isRight() const { return differing == 0 && problem.empty(); }
    /// One or two sentences.
    std::string describe() const;
};
KP_MEMBERS(BufferCheck, buffer, name, against, elements, differing, untouched, wasWritten, first, worst, largestError,
           allowances, problem)

/// Fills all but `buffer`, `against` and `wasWritten`. Throws Error when asked to stop.
BufferCheck compareBuffer(const BufferSpec& spec, const ByteReader& actual, const ByteReader& before, ByteView expected,
                          const Tolerance& tolerance, const std::stop_token& stop);

} // namespace kp
