#include "core/compile/adapt/stand_ins.h"

#include "core/base/text.h"
#include "core/source/scan/standard_names.h"

#include <fmt/format.h>

#include <array>

namespace kp::adapt {
namespace {

struct StandIn {
    std::string_view name;
    std::string_view meaning;
};

// clang-format off
/// The 64-bit types are `long long`, as libcu++ has them under NVRTC; any other choice would clash with it.
constexpr auto fixedWidthTypes = std::to_array<StandIn>({
    {"int8_t", "signed char"}, {"uint8_t", "unsigned char"}, {"int16_t", "short"}, {"uint16_t", "unsigned short"},
    {"int32_t", "int"}, {"uint32_t", "unsigned"}, {"int64_t", "long long"}, {"uint64_t", "unsigned long long"},
    {"intptr_t", "long long"}, {"uintptr_t", "unsigned long long"}, {"intmax_t", "long long"},
    {"uintmax_t", "unsigned long long"}});

constexpr auto systemTypes = std::to_array<StandIn>({
    {"uint", "unsigned"}, {"ushort", "unsigned short"}, {"ulong", "unsigned long"}, {"ssize_t", "long"},
    {"u_char", "unsigned char"}, {"u_int", "unsigned"}, {"u_int8_t", "unsigned char"}, {"u_int16_t", "unsigned short"},
    {"u_int32_t", "unsigned"}, {"u_int64_t", "unsigned long long"}, {"time_t", "long"}, {"off_t", "long"},
    {"float_t", "float"}, {"double_t", "double"}});

/// From <math.h>, <limits.h> and <stdlib.h>, which nvcc includes by itself.
constexpr auto usualMacros = std::to_array<StandIn>({
    {"M_E", "2.7182818284590452354"}, {"M_LOG2E", "1.4426950408889634074"}, {"M_LOG10E", "0.43429448190325182765"},
    {"M_LN2", "0.69314718055994530942"}, {"M_LN10", "2.30258509299404568402"}, {"M_PI", "3.14159265358979323846"},
    {"M_PI_2", "1.57079632679489661923"}, {"M_PI_4", "0.78539816339744830962"}, {"M_1_PI", "0.31830988618379067154"},
    {"M_2_PI", "0.63661977236758134308"}, {"M_2_SQRTPI", "1.12837916709551257390"},
    {"M_SQRT2", "1.41421356237309504880"}, {"M_SQRT1_2", "0.70710678118654752440"},
    {"INFINITY", "__builtin_bit_cast(float, 0x7f800000)"}, {"HUGE_VALF", "__builtin_bit_cast(float, 0x7f800000)"},
    {"HUGE_VAL", "__builtin_bit_cast(double, 0x7ff0000000000000LL)"}, {"NAN", "__builtin_bit_cast(float, 0x7fc00000)"},
    {"CHAR_BIT", "8"}, {"SCHAR_MIN", "(-128)"}, {"SCHAR_MAX", "127"}, {"UCHAR_MAX", "255"},
    {"CHAR_MIN", "(char(-1) < 0 ? -128 : 0)"}, {"CHAR_MAX", "(char(-1) < 0 ? 127 : 255)"},
    {"SHRT_MIN", "(-32768)"}, {"SHRT_MAX", "32767"}, {"USHRT_MAX", "65535"},
    {"INT_MIN", "(-0x7fffffff - 1)"}, {"INT_MAX", "0x7fffffff"}, {"UINT_MAX", "0xffffffff"},
    {"LONG_MIN", "(-0x7fffffffffffffffL - 1)"}, {"LONG_MAX", "0x7fffffffffffffffL"}, {"ULONG_MAX", "0xffffffffffffffffUL"},
    {"LLONG_MIN", "(-0x7fffffffffffffffLL - 1)"}, {"LLONG_MAX", "0x7fffffffffffffffLL"},
    {"ULLONG_MAX", "0xffffffffffffffffULL"}, {"RAND_MAX", "0x7fffffff"}, {"EXIT_SUCCESS", "0"}, {"EXIT_FAILURE", "1"},
    {"offsetof", "__INTADDR__(&(((type*)0)->member))"}, {"__linux__", "1"}, {"__linux", "1"}, {"__unix__", "1"}});

/// From <float.h>, <stdint.h> and <inttypes.h>.
constexpr auto otherMacros = std::to_array<StandIn>({
    {"FLT_MAX", "3.40282346638528859812e+38F"}, {"FLT_MIN", "1.17549435082228750797e-38F"},
    {"FLT_EPSILON", "1.1920928955078125e-7F"}, {"FLT_TRUE_MIN", "1.40129846432481707092e-45F"}, {"FLT_DIG", "6"},
    {"FLT_MANT_DIG", "24"}, {"FLT_RADIX", "2"}, {"FLT_MAX_EXP", "128"}, {"FLT_MIN_EXP", "(-125)"},
    {"DBL_MAX", "1.79769313486231570815e+308"}, {"DBL_MIN", "2.22507385850720138309e-308"},
    {"DBL_EPSILON", "2.22044604925031308085e-16"}, {"DBL_DIG", "15"}, {"DBL_MANT_DIG", "53"}, {"DBL_MAX_EXP", "1024"},
    {"DBL_MIN_EXP", "(-1021)"},
    {"INT8_MIN", "(-128)"}, {"INT8_MAX", "127"}, {"UINT8_MAX", "255"}, {"INT16_MIN", "(-32768)"}, {"INT16_MAX", "32767"},
    {"UINT16_MAX", "65535"}, {"INT32_MIN", "(-0x7fffffff - 1)"}, {"INT32_MAX", "0x7fffffff"}, {"UINT32_MAX", "0xffffffff"},
    {"INT64_MIN", "(-0x7fffffffffffffffLL - 1)"}, {"INT64_MAX", "0x7fffffffffffffffLL"},
    {"UINT64_MAX", "0xffffffffffffffffULL"}, {"SIZE_MAX", "0xffffffffffffffffUL"},
    {"INT32_C", "value"}, {"UINT32_C", "value##U"}, {"INT64_C", "value##LL"}, {"UINT64_C", "value##ULL"},
    {"PRId32", "\"d\""}, {"PRIu32", "\"u\""}, {"PRIx32", "\"x\""}, {"PRId64", "\"lld\""}, {"PRIu64", "\"llu\""},
    {"PRIx64", "\"llx\""}});

constexpr auto standardFunctions = std::to_array<StandIn>({
    {"min", "template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }"},
    {"max", "template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }"},
    {"clamp", "template <class T> constexpr const T& clamp(const T& x, const T& low, const T& high) "
              "{ return x < low ? low : (high < x ? high : x); }"},
    {"swap", "template <class T> void swap(T& a, T& b) { T kept = a; a = b; b = kept; }"},
    {"nullptr_t", "typedef decltype(nullptr) nullptr_t;"}});

constexpr auto cubHeaders = std::to_array<StandIn>({
    {"BlockReduce", "block/block_reduce"}, {"BlockScan", "block/block_scan"}, {"BlockLoad", "block/block_load"},
    {"BlockStore", "block/block_store"}, {"BlockExchange", "block/block_exchange"},
    {"BlockRadixSort", "block/block_radix_sort"}, {"BlockRadixRank", "block/block_radix_rank"},
    {"BlockMergeSort", "block/block_merge_sort"}, {"BlockHistogram", "block/block_histogram"},
    {"BlockDiscontinuity", "block/block_discontinuity"}, {"BlockShuffle", "block/block_shuffle"},
    {"BlockAdjacentDifference", "block/block_adjacent_difference"},
    {"BlockRunLengthDecode", "block/block_run_length_decode"}, {"WarpReduce", "warp/warp_reduce"},
    {"WarpScan", "warp/warp_scan"}, {"WarpLoad", "warp/warp_load"}, {"WarpStore", "warp/warp_store"},
    {"WarpExchange", "warp/warp_exchange"}, {"WarpMergeSort", "warp/warp_merge_sort"},
    {"ThreadLoad", "thread/thread_load"}, {"ThreadStore", "thread/thread_store"},
    {"ThreadReduce", "thread/thread_reduce"}, {"ArgMax", "thread/thread_operators"},
    {"ArgMin", "thread/thread_operators"}, {"cub", "util_ptx"}});
// clang-format on

const StandIn* findIn(std::span<const StandIn> table, std::string_view name) {
    const auto found = std::find_if(table.begin(), table.end(), [&](const StandIn& each) { return each.name == name; });
    return found == table.end() ? nullptr : &*found;
}

std::string typedefOf(const StandIn& type) {
    return fmt::format("typedef {} {};\n", type.meaning, type.name);
}

std::string defineOf(const StandIn& macro) {
    const std::string_view parameters =
        macro.name.ends_with("_C") ? "(value)" : (macro.name == "offsetof" ? "(type, member)" : "");
    return fmt::format("#ifndef {0}\n#define {0}{1} {2}\n#endif\n", macro.name, parameters, macro.meaning);
}

/// A host library that was left out would have brought these in.
std::string_view toolkitHeaderOf(std::string_view name) {
    if (contains(name, "bfloat16") && (name.starts_with("__") || name.starts_with("nv_")))
        return "cuda_bf16.h";
    if (isAmong(name, {"half", "half2", "__half", "__half2", "__float2half", "__half2float"}))
        return "cuda_fp16.h";
    if (name.starts_with("__nv_fp8"))
        return "cuda_fp8.h";
    if (isAmong(name, {"cuComplex", "cuFloatComplex", "cuDoubleComplex", "cufftComplex", "cufftDoubleComplex"}))
        return "cuComplex.h";
    if (name.starts_with("cudaGraph"))
        return "cuda_device_runtime_api.h";
    return name.starts_with("CUDART_") && name != "CUDART_VERSION" ? "math_constants.h" : "";
}

std::string declarationOf(std::string_view name) {
    for (const std::span<const StandIn> types : {std::span<const StandIn>(fixedWidthTypes), {systemTypes}}) {
        if (const StandIn* type = findIn(types, name))
            return typedefOf(*type);
    }
    for (const std::span<const StandIn> macros : {std::span<const StandIn>(usualMacros), {otherMacros}}) {
        if (const StandIn* macro = findIn(macros, name))
            return defineOf(*macro);
    }
    if (isAmong(name, {"cufftComplex", "cufftDoubleComplex", "cufftReal", "cufftDoubleReal"}))
        return typedefOf(
            {name, fmt::format("{}{}", contains(name, "Double") ? "double" : "float", name.ends_with('x') ? "2" : "")});
    return "";
}

std::string standardDeclarationOf(std::string_view name) {
    if (const StandIn* function = findIn(standardFunctions, name))
        return std::string(function->meaning) + '\n';
    if (scan::isBuiltInName(name))
        return fmt::format("using ::{};\n", name);
    return scan::libcuxxHeaderOf(name).empty() ? "" : fmt::format("using ::cuda::std::{};\n", name);
}

} // namespace

std::string preludeFor(const WantedNames& names) {
    std::set<std::string> headers;
    std::string declarations;
    for (const std::string_view name : names.global) {
        headers.emplace(toolkitHeaderOf(name));
        declarations += declarationOf(name);
        if (const StandIn* part = names.wantsCub ? findIn(cubHeaders, name) : nullptr)
            headers.insert(fmt::format("cub/{}.cuh", part->meaning));
    }
    std::string standard;
    for (const std::string_view name : names.standard) {
        if (const std::string_view header = scan::libcuxxHeaderOf(name); !header.empty())
            headers.insert(fmt::format("cuda/std/{}", header));
        standard += standardDeclarationOf(name);
    }
    headers.erase("");
    std::string text;
    for (const std::string& header : headers)
        text += fmt::format("#include <{}>\n", header);
    return text + declarations + (standard.empty() ? "" : "namespace std {\n" + standard + "}\n");
}

bool isAlwaysDefinedByNvcc(std::string_view name) {
    return findIn(usualMacros, name) != nullptr;
}

std::vector<UnsavedFile> standInHeaders() {
    std::string integers = "#pragma once\n";
    for (const StandIn& type : fixedWidthTypes)
        integers += typedefOf(type);
    const fs::path folder(standInFolder);
    std::vector<UnsavedFile> headers{{folder / "stdint.h", integers}};
    for (const char* name : {"assert.h", "math.h", "memory.h", "stddef.h", "stdio.h", "stdlib.h", "string.h"})
        headers.push_back({folder / name, "\n"});
    return headers;
}

} // namespace kp::adapt
