#include "core/compile/adapt/stand_ins.h"

#include "core/base/text.h"
#include "core/compile/adapt/system_macros.h"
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
constexpr auto narrowIntegers = std::to_array<StandIn>({
    {"int8_t", "signed char"}, {"uint8_t", "unsigned char"}, {"int16_t", "short"}, {"uint16_t", "unsigned short"},
    {"int32_t", "int"}, {"uint32_t", "unsigned"}, {"int_least8_t", "signed char"}, {"uint_least8_t", "unsigned char"},
    {"int_least16_t", "short"}, {"uint_least16_t", "unsigned short"}, {"int_least32_t", "int"},
    {"uint_least32_t", "unsigned"}, {"int_fast8_t", "signed char"}, {"uint_fast8_t", "unsigned char"}});

constexpr auto wideIntegers = std::to_array<StandIn>({
    {"int64_t", "long"}, {"uint64_t", "unsigned long"}, {"intptr_t", "long"}, {"uintptr_t", "unsigned long"},
    {"intmax_t", "long"}, {"uintmax_t", "unsigned long"}, {"int_least64_t", "long"}, {"uint_least64_t", "unsigned long"},
    {"int_fast16_t", "long"}, {"uint_fast16_t", "unsigned long"}, {"int_fast32_t", "long"},
    {"uint_fast32_t", "unsigned long"}, {"int_fast64_t", "long"}, {"uint_fast64_t", "unsigned long"}});

constexpr auto systemTypes = std::to_array<StandIn>({
    {"uint", "unsigned"}, {"ushort", "unsigned short"}, {"ulong", "unsigned long"}, {"ssize_t", "long"},
    {"u_char", "unsigned char"}, {"u_int", "unsigned"}, {"u_int8_t", "unsigned char"}, {"u_int16_t", "unsigned short"},
    {"u_int32_t", "unsigned"}, {"u_int64_t", "unsigned long"}, {"time_t", "long"}, {"off_t", "long"},
    {"float_t", "float"}, {"double_t", "double"}});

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

std::string typedefOfWide(const StandIn& type, const WantedNames& names) {
    return typedefOf({type.name, std::string(type.meaning) + (names.hasOwnInt64 ? " long" : "")});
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
    if (isAmong(name, {"cudaGridDependencySynchronize", "cudaTriggerProgrammaticLaunchCompletion"}) ||
        name.starts_with("cudaGraph"))
        return "cuda_device_runtime_api.h";
    return name.starts_with("CUDART_") && name != "CUDART_VERSION" ? "math_constants.h" : "";
}

std::string declarationOf(std::string_view name, const WantedNames& names) {
    for (const std::span<const StandIn> types : {std::span<const StandIn>(narrowIntegers), {systemTypes}}) {
        if (const StandIn* type = findIn(types, name))
            return typedefOf(*type);
    }
    if (const StandIn* type = findIn(wideIntegers, name))
        return typedefOfWide(*type, names);
    if (const SystemMacro* macro = findSystemMacro(name))
        return fmt::format("#ifndef {0}\n#define {0}{1} {2}\n#endif\n", name, macro->parameters, macro->text);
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
        declarations += declarationOf(name, names);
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
    // Or else it warns that only cuda_runtime.h may include it.
    std::string text =
        headers.contains("cuda_device_runtime_api.h") ? "#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n" : "";
    for (const std::string& header : headers)
        text += fmt::format("#include <{}>\n", header);
    return text + declarations + (standard.empty() ? "" : "namespace std {\n" + standard + "}\n");
}

bool isWideIntegerName(std::string_view name) {
    return name.ends_with("_t") && findIn(wideIntegers, name) != nullptr;
}

std::vector<UnsavedFile> headersWithSystemIntegers(const Toolkit& toolkit, SourceFiles& files) {
    const auto mend = [](std::string_view line) {
        const std::vector<scan::Lexeme> words = scan::lex(line);
        for (const std::string_view limit : {"LLONG_MIN", "LLONG_MAX", "ULLONG_MAX"}) {
            const SystemMacro* macro = line.ends_with(limit) ? findSystemMacro(replaceAll(limit, "LL", "L")) : nullptr;
            if (macro != nullptr && contains(line, "define") && hasWord(line, limit))
                return std::string(line.substr(0, line.size() - limit.size())) + macro->text + '\n';
        }
        if (words.size() < 4 || words.back().text != ";" || !isAmong(words[0].text, {"typedef", "using"}))
            return std::string(line) + '\n';
        const StandIn* type = findIn(wideIntegers, words[words[0].text == "using" ? 1 : words.size() - 2].text);
        return type != nullptr ? typedefOf(*type) : std::string(line) + '\n';
    };
    std::vector<UnsavedFile> headers;
    for (const fs::path& folder : toolkit.includeFolders) {
        for (const char* name : {"cuda/std/cstdint", "cuda/std/climits", "cuda/std/detail/libcxx/include/cstdint",
                                 "cuda_awbarrier_helpers.h", "cuda_pipeline_helpers.h"}) {
            if (const std::string* text = files.text(folder / name)) {
                UnsavedFile& header = headers.emplace_back(UnsavedFile{folder / name});
                for (const std::string_view line : splitLines(*text))
                    header.text += mend(line);
            }
        }
    }
    return headers;
}

std::vector<UnsavedFile> standInHeaders(const WantedNames& names) {
    std::string integers = "#pragma once\n";
    for (const StandIn& type : narrowIntegers)
        integers += typedefOf(type);
    for (const StandIn& type : wideIntegers)
        integers += typedefOfWide(type, names);
    const fs::path folder(standInFolder);
    std::vector<UnsavedFile> headers{{folder / "stdint.h", integers}};
    for (const char* name : {"assert.h", "math.h", "memory.h", "stddef.h", "stdio.h", "stdlib.h", "string.h"})
        headers.push_back({folder / name, "\n"});
    return headers;
}

} // namespace kp::adapt
