#pragma once

#include "core/ptx/module.h"
#include "core/ptx/reader.h"

namespace kp::ptx {

/// The value of a constant expression.
struct Constant {
    Operand::Kind kind = Operand::Kind::Integer; ///< Or Single, or Double.
    std::uint64_t bits = 0;
    bool isUnsigned = false;

    bool isInteger() const { return kind == Operand::Kind::Integer; }
    double real() const;
};

/// Whether a token that looks like a name is a constant: WARP_SZ.
bool isNamedConstant(std::string_view token);

/// One number, without a sign.
Constant takeLiteral(Reader& reader);
/// An expression with C's operators, evaluated in 64 bits.
Constant takeConstant(Reader& reader);
std::uint64_t takeInteger(Reader& reader);

/// An integer literal that is at most `most`. `what` is for the message: "a line number".
std::uint32_t takeCount(Reader& reader, std::string_view what, std::uint32_t most = UINT32_MAX);

/// What follows a name in "+8", "+-4" or "-4"; 0 where nothing does.
std::uint64_t takeOffset(Reader& reader);

} // namespace kp::ptx
