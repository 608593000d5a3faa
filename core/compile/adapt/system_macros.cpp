#include "core/compile/adapt/system_macros.h"

#include "core/compile/adapt/library_headers.h"

#include <endian.h>
#include <fmt/format.h>

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace kp::adapt {
namespace {

template <typename Number>
std::string literalOf(Number value) {
    if constexpr (std::is_floating_point_v<Number>) {
        return fmt::format("{:.17e}{}", value, std::is_same_v<Number, float> ? "F" : "");
    } else {
        const bool isLongLong = std::is_same_v<std::make_signed_t<Number>, long long>;
        const std::string suffix = std::string(std::is_unsigned_v<Number> ? "U" : "") +
                                   (sizeof value > sizeof(int) ? "L" : "") + (isLongLong ? "L" : "");
        return std::cmp_less(value, 0) ? fmt::format("(-{}{} - 1)", -(value + 1), suffix)
                                       : fmt::format("{}{}", value, suffix);
    }
}

/// The values are those that Kernelpad was built with, since they belong to the platform and to no release of it.
std::unordered_map<std::string_view, SystemMacro> listSystemMacros() {
    using enum SystemMacro::Header;
    std::unordered_map<std::string_view, SystemMacro> macros;
    const auto add = [&](SystemMacro::Header header, std::initializer_list<SystemMacro> list) {
        for (const SystemMacro& macro : list)
            macros.emplace(macro.name, macro).first->second.header = header;
    };
    // clang-format off
#define KP_MACRO(name) {#name, literalOf(name)}
    add(None, {
        KP_MACRO(__BYTE_ORDER__), KP_MACRO(__ORDER_LITTLE_ENDIAN__), KP_MACRO(__ORDER_BIG_ENDIAN__),
        KP_MACRO(__ORDER_PDP_ENDIAN__), KP_MACRO(__BYTE_ORDER), KP_MACRO(__LITTLE_ENDIAN), KP_MACRO(__BIG_ENDIAN),
        KP_MACRO(__PDP_ENDIAN), KP_MACRO(__FLOAT_WORD_ORDER), KP_MACRO(BYTE_ORDER), KP_MACRO(LITTLE_ENDIAN),
        KP_MACRO(BIG_ENDIAN), KP_MACRO(PDP_ENDIAN), KP_MACRO(__WORDSIZE), KP_MACRO(_LP64), KP_MACRO(__linux__),
        KP_MACRO(__linux), KP_MACRO(__gnu_linux__), KP_MACRO(__unix__), KP_MACRO(__unix), KP_MACRO(__ELF__),
        KP_MACRO(__CHAR_BIT__), KP_MACRO(__SIZEOF_SHORT__), KP_MACRO(__SIZEOF_INT__), KP_MACRO(__SIZEOF_LONG__),
        KP_MACRO(__SIZEOF_LONG_LONG__), KP_MACRO(__SIZEOF_POINTER__), KP_MACRO(__SIZEOF_SIZE_T__),
        KP_MACRO(__SIZEOF_PTRDIFF_T__), KP_MACRO(__SIZEOF_WCHAR_T__), KP_MACRO(__SIZEOF_FLOAT__),
        KP_MACRO(__SIZEOF_DOUBLE__), KP_MACRO(__SIZEOF_INT128__), KP_MACRO(__INT_MAX__), KP_MACRO(__LONG_MAX__),
        KP_MACRO(__LONG_LONG_MAX__), KP_MACRO(__SIZE_MAX__), KP_MACRO(__INTPTR_MAX__), KP_MACRO(__UINTPTR_MAX__),
        KP_MACRO(__FLT_MAX__), KP_MACRO(__FLT_MIN__), KP_MACRO(__FLT_EPSILON__), KP_MACRO(__DBL_MAX__),
        KP_MACRO(__DBL_MIN__), KP_MACRO(__DBL_EPSILON__), KP_MACRO(__GLIBC__), KP_MACRO(CHAR_BIT),
        KP_MACRO(SCHAR_MIN), KP_MACRO(SCHAR_MAX), KP_MACRO(UCHAR_MAX), KP_MACRO(CHAR_MIN), KP_MACRO(CHAR_MAX),
        KP_MACRO(SHRT_MIN), KP_MACRO(SHRT_MAX), KP_MACRO(USHRT_MAX), KP_MACRO(INT_MIN), KP_MACRO(INT_MAX),
        KP_MACRO(UINT_MAX), KP_MACRO(LONG_MIN), KP_MACRO(LONG_MAX), KP_MACRO(ULONG_MAX), KP_MACRO(LLONG_MIN),
        KP_MACRO(LLONG_MAX), KP_MACRO(ULLONG_MAX), KP_MACRO(SSIZE_MAX), KP_MACRO(LONG_BIT), KP_MACRO(WORD_BIT),
        KP_MACRO(INT_WIDTH), KP_MACRO(UINT_WIDTH), KP_MACRO(LONG_WIDTH), KP_MACRO(ULONG_WIDTH), KP_MACRO(PATH_MAX),
        KP_MACRO(NAME_MAX), KP_MACRO(RAND_MAX), KP_MACRO(EXIT_SUCCESS), KP_MACRO(EXIT_FAILURE), KP_MACRO(EOF),
        KP_MACRO(BUFSIZ), KP_MACRO(CLOCKS_PER_SEC), KP_MACRO(FP_NAN), KP_MACRO(FP_INFINITE), KP_MACRO(FP_ZERO),
        KP_MACRO(FP_SUBNORMAL), KP_MACRO(FP_NORMAL), KP_MACRO(MAXFLOAT), KP_MACRO(M_E), KP_MACRO(M_LOG2E),
        KP_MACRO(M_LOG10E), KP_MACRO(M_LN2), KP_MACRO(M_LN10), KP_MACRO(M_PI), KP_MACRO(M_PI_2), KP_MACRO(M_PI_4),
        KP_MACRO(M_1_PI), KP_MACRO(M_2_PI), KP_MACRO(M_2_SQRTPI), KP_MACRO(M_SQRT2), KP_MACRO(M_SQRT1_2)});
    add(Float, {
        KP_MACRO(FLT_MAX), KP_MACRO(FLT_MIN), KP_MACRO(FLT_EPSILON), KP_MACRO(FLT_TRUE_MIN), KP_MACRO(FLT_DIG),
        KP_MACRO(FLT_DECIMAL_DIG), KP_MACRO(FLT_MANT_DIG), KP_MACRO(FLT_RADIX), KP_MACRO(FLT_MAX_EXP),
        KP_MACRO(FLT_MIN_EXP), KP_MACRO(FLT_MAX_10_EXP), KP_MACRO(FLT_MIN_10_EXP), KP_MACRO(FLT_EVAL_METHOD),
        KP_MACRO(FLT_HAS_SUBNORM), KP_MACRO(DBL_MAX), KP_MACRO(DBL_MIN), KP_MACRO(DBL_EPSILON),
        KP_MACRO(DBL_TRUE_MIN), KP_MACRO(DBL_DIG), KP_MACRO(DBL_DECIMAL_DIG), KP_MACRO(DBL_MANT_DIG),
        KP_MACRO(DBL_MAX_EXP), KP_MACRO(DBL_MIN_EXP), KP_MACRO(DBL_MAX_10_EXP), KP_MACRO(DBL_MIN_10_EXP),
        KP_MACRO(DBL_HAS_SUBNORM)});
    add(Integers, {
        KP_MACRO(INT8_MIN), KP_MACRO(INT8_MAX), KP_MACRO(UINT8_MAX), KP_MACRO(INT16_MIN), KP_MACRO(INT16_MAX),
        KP_MACRO(UINT16_MAX), KP_MACRO(INT32_MIN), KP_MACRO(INT32_MAX), KP_MACRO(UINT32_MAX), KP_MACRO(INT64_MIN),
        KP_MACRO(INT64_MAX), KP_MACRO(UINT64_MAX), KP_MACRO(INTPTR_MIN), KP_MACRO(INTPTR_MAX), KP_MACRO(UINTPTR_MAX),
        KP_MACRO(INTMAX_MIN), KP_MACRO(INTMAX_MAX), KP_MACRO(UINTMAX_MAX), KP_MACRO(PTRDIFF_MIN),
        KP_MACRO(PTRDIFF_MAX), KP_MACRO(SIZE_MAX), KP_MACRO(WCHAR_MIN), KP_MACRO(WCHAR_MAX)});
#if defined(__x86_64__)
    add(None, {KP_MACRO(__x86_64__), KP_MACRO(__x86_64), KP_MACRO(__amd64__), KP_MACRO(__amd64), KP_MACRO(__MMX__),
               KP_MACRO(__SSE__), KP_MACRO(__SSE2__)});
#elif defined(__aarch64__)
    add(None, {KP_MACRO(__aarch64__), KP_MACRO(__ARM_NEON), KP_MACRO(__CHAR_UNSIGNED__)});
#endif
#undef KP_MACRO
    add(None, {
        {"INFINITY", "__builtin_bit_cast(float, 0x7f800000)"}, {"HUGE_VALF", "__builtin_bit_cast(float, 0x7f800000)"},
        {"HUGE_VAL", "__builtin_bit_cast(double, 0x7ff0000000000000LL)"}, {"NAN", "__builtin_bit_cast(float, 0x7fc00000)"},
        {"offsetof", "__INTADDR__(&(((type*)0)->member))", None, "(type, member)"}, {"_GNU_SOURCE", "1"}});
    add(Integers, {
        {"INT32_C", "x", None, "(x)"}, {"UINT32_C", "x##U", None, "(x)"}, {"INT64_C", "x##L", None, "(x)"},
        {"UINT64_C", "x##UL", None, "(x)"}, {"PRId32", "\"d\""}, {"PRIu32", "\"u\""}, {"PRIx32", "\"x\""},
        {"PRId64", "\"ld\""}, {"PRIu64", "\"lu\""}, {"PRIx64", "\"lx\""}});
    // clang-format on
    return macros;
}

} // namespace

bool SystemMacro::isDefinedAfter(std::span<const scan::Include> includes) const {
    return header == Header::None || std::ranges::any_of(includes, [this](const scan::Include& include) {
               const std::string& file = include.name;
               if (file.starts_with("cub/") || file.starts_with("thrust/"))
                   return true;
               if (header == Header::Float)
                   return isAmong(file, {"float.h", "cfloat", "cuda/std/cfloat"});
               return bringsFixedWidthIntegers(file);
           });
}

const SystemMacro* findSystemMacro(std::string_view name) {
    static const auto macros = listSystemMacros();
    const auto found = macros.find(name);
    return found == macros.end() ? nullptr : &found->second;
}

bool isOfHostSystem(std::string_view name) {
    // clang-format off
    constexpr std::array starts{
        "__GNUC", "__GNUG", "__GNU_", "__GLIBC", "_GLIBCXX_RELEASE", "_GLIBCXX_HAVE_", "_GLIBCXX_USE_", "__cpp_lib_", "__GXX_",
        "__GCC_", "_POSIX_", "_XOPEN_", "__USE_GNU", "__USE_MISC", "__USE_XOPEN", "__USE_ISOC", "__ATOMIC_", "__STDC_IEC",
        "__SIZEOF_", "__SIZE_", "__PTRDIFF_", "__WCHAR_", "__SCHAR_", "__SHRT_", "__LONG_", "__INT_", "__INT8", "__INT16",
        "__INT32", "__INT64", "__INTPTR", "__INTMAX", "__UINT", "__FLT_", "__DBL_", "__LDBL_", "__FLOAT_WORD", "LDBL_",
        "INT_FAST", "INT_LEAST", "UINT_FAST", "UINT_LEAST", "M_PIf", "M_PIl"};
    // clang-format on
    const bool isGuard = name.starts_with('_') && name.ends_with("_H") && name.size() > 3 &&
                         isStandardHeader(toLower(name.substr(1, name.size() - 3)) + ".h");
    return isGuard || isAmong(name, {"linux", "unix"}) ||
           std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

} // namespace kp::adapt
