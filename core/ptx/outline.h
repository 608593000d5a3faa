#pragma once

#include "core/base/members.h"
#include "core/types/kernel.h"

namespace kp {

struct PtxEntry {
    std::string symbol;
    /// As far as PTX knows them: right in size, but a pointer is a 64-bit integer and a struct is bytes.
    std::vector<Type> parameterTypes;
    KernelTraits traits; ///< Of the entry and all that it calls.
    std::vector<std::uint32_t> parameterOffsets;
};

/// What a PTX module declares, read without decoding its instructions.
struct PtxOutline {
    std::vector<PtxEntry> entries;
    std::vector<std::string> globalVariables; ///< Those that a kernel can write.
    std::vector<std::string> constantVariables;
};

PtxOutline outlinePtx(std::string_view ptx);

struct SourceLine {
    std::string file;
    int line = 0;

    auto operator<=>(const SourceLine&) const = default;
};
KP_MEMBERS(SourceLine, file, line)

/// The source line that PTX line `ptxLine`, counted from 1, was made from.
std::optional<SourceLine> sourceOfPtxLine(std::string_view ptx, std::size_t ptxLine);

} // namespace kp
