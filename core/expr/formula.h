#pragma once

#include "core/expr/expression.h"
#include "core/types/scalar.h"

#include <memory>
#include <stop_token>

namespace kp {

/// One scalar of each element of a buffer, as a formula reads it.
struct FormulaArray {
    std::vector<std::uint64_t> shape;
    Scalar scalar = Scalar::U8;
    std::uint64_t stride = 0;
    const std::uint8_t* data = nullptr; ///< Null where the formula is only checked: every value then reads as 1.
};

/// Gives `name[...].field`, or throws Error.
using ArrayLookup = std::function<FormulaArray(const std::string& name, const std::string& field)>;

/// An expression of some indices, made ready to be evaluated millions of times. It computes as Expression does.
class Formula {
public:
    /// Looks every other name up now. Throws Error.
    Formula(std::string_view text, std::span<const std::string> indexNames, const NameLookup& names,
            const ArrayLookup& arrays);

    /// Any thread may call it. Throws Error, as for a division by zero, a subscript out of range or a stop.
    Number evaluate(std::span<const std::uint64_t> indices, const std::stop_token& stop = {}) const;

    /// Roughly how many operations one evaluation takes at these indices.
    double steps(std::span<const std::uint64_t> indices) const;

    struct Term;

private:
    std::shared_ptr<const Term> m_root;
};

} // namespace kp
