#pragma once

#include "core/base/bytes.h"
#include "core/types/kernel.h"

#include <map>

/// Reading CUBIN, PTX and fatbin files, whoever wrote them. No input may crash or hang these.
namespace kp {

enum class BinaryFormat { Cubin, Ptx, Fatbin };

constexpr auto enumNames(BinaryFormat /*tag*/) {
    using enum BinaryFormat;
    return EnumNames<BinaryFormat, 3>{{{Cubin, "cubin"}, {Ptx, "ptx"}, {Fatbin, "fatbin"}}};
}

/// By the first few hundred bytes alone. An ELF file for a processor is none of them.
std::optional<BinaryFormat> binaryFormatOf(ByteView start);

/// What a list shows of a binary.
struct BinarySummary {
    BinaryFormat format = BinaryFormat::Cubin;
    std::string target;               ///< "sm_90", "compute_90", or several with ", " between.
    std::vector<std::string> symbols; ///< Of its kernels.
    std::uint32_t registers = 0;      ///< The most that any kernel has; 0 where that is not recorded.
};

/// Quick enough for 200,000 files. Throws Error, saying what is wrong, for one that is cut short or malformed.
BinarySummary summarizeBinary(ByteView file);

struct BinarySection {
    std::string name;
    std::string kind; ///< "code", "constants", "debug information".
    std::uint64_t bytes = 0;
};

/// One CUBIN, or one PTX module.
struct BinaryImage {
    BinaryFormat format = BinaryFormat::Cubin;
    std::string target;
    std::string producer; ///< What it says of its compiler and its ABI or ISA version.
    Bytes cubin;
    std::string ptx; ///< The module itself, or the text that a CUBIN carries.
    /// With demangled names. A parameter has its size, as an unsigned integer or as bytes, but no true name or type.
    std::vector<Kernel> kernels;
    std::vector<BinarySection> sections;
    /// By a kernel's symbol, where each of its parameters starts.
    std::map<std::string, std::vector<std::uint32_t>> parameterOffsets;
};

/// One image, or all those of a fatbin. Throws Error as summarizeBinary() does.
std::vector<BinaryImage> readBinary(ByteView file);

} // namespace kp
