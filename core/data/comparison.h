#pragma once

#include "core/base/members.h"
#include "core/data/tolerance.h"
#include "core/data/value_source.h"

#include <stop_token>

namespace kp {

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
    bool isAllNaN = false;             ///< What is expected, and so no proof of anything.
    bool isAdvisory = false;           ///< It differs from advisory values, and not beyond their limit.
    /// A union differs in its bytes. Which of its members is in use is not known, so a match of the first proves
    /// nothing.
    bool hasDifferentUnion = false;

    bool isRight() const { return differing == 0 && problem.empty(); }
    /// One or two sentences.
    std::string describe() const;
};
KP_MEMBERS(BufferCheck, buffer, name, against, elements, differing, untouched, wasWritten, first, worst, largestError,
           allowances, problem, isAllNaN, isAdvisory, hasDifferentUnion)

struct ComparisonRules {
    Tolerance tolerance;
    bool wasWritten = true;
    bool hasBitFields = false; ///< The expected values come from a kernel or from raw bytes.
};

/// Fills all but `buffer`, `against` and `isAdvisory`. Throws Error when asked to stop.
BufferCheck compareBuffer(const BufferSpec& spec, const ByteReader& actual, const ByteReader& before, ByteView expected,
                          const ComparisonRules& rules, const std::stop_token& stop);

} // namespace kp
