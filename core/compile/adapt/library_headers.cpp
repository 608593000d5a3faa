#include "core/compile/adapt/library_headers.h"

#include "core/source/scan/lexeme.h"

namespace kp::adapt {
namespace {

bool startsWithAny(std::string_view name, std::initializer_list<std::string_view> starts) {
    return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return name.starts_with(start); });
}

bool isOfCLibrary(std::string_view stem) {
    // clang-format off
    return isAmong(stem, {
        "assert", "complex", "ctype", "errno", "fenv", "float", "inttypes", "iso646", "limits", "locale", "math",
        "setjmp", "signal", "stdalign", "stdarg", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string", "tgmath",
        "time", "uchar", "wchar", "wctype"});
    // clang-format on
}

bool isOfSystem(std::string_view stem) {
    // clang-format off
    return isAmong(stem, {
        "alloca", "conio", "cxxabi", "dirent", "dlfcn", "endian", "err", "execinfo", "fcntl", "getopt", "glob", "libgen",
        "malloc", "memory", "netdb", "omp", "poll", "pthread", "sched", "semaphore", "spawn", "strings", "termios",
        "unistd"}) || stem.ends_with("intrin");
    // clang-format on
}

bool isOfCppLibrary(std::string_view name) {
    // clang-format off
    return isAmong(name, {
        "algorithm", "any", "array", "atomic", "barrier", "bit", "bitset", "charconv", "chrono", "codecvt", "compare",
        "complex", "concepts", "condition_variable", "coroutine", "deque", "exception", "execution", "expected",
        "filesystem", "format", "forward_list", "fstream", "functional", "future", "initializer_list", "iomanip", "ios",
        "iosfwd", "iostream", "istream", "iterator", "latch", "limits", "list", "locale", "map", "mdspan", "memory",
        "memory_resource", "mutex", "new", "numbers", "numeric", "optional", "ostream", "print", "queue", "random",
        "ranges", "ratio", "regex", "semaphore", "set", "shared_mutex", "source_location", "span", "sstream", "stack",
        "stdexcept", "stop_token", "streambuf", "string", "string_view", "system_error", "thread", "tuple",
        "type_traits", "typeindex", "typeinfo", "unordered_map", "unordered_set", "utility", "valarray", "variant",
        "vector", "version"});
    // clang-format on
}

} // namespace

bool isStandardHeader(std::string_view name) {
    if (startsWithAny(name, {"sys/", "bits/", "linux/", "arpa/", "netinet/", "experimental/"}))
        return true;
    if (name.ends_with(".h"))
        return isOfCLibrary(name.substr(0, name.size() - 2)) || isOfSystem(name.substr(0, name.size() - 2));
    return isOfCppLibrary(name) || (name.starts_with('c') && isOfCLibrary(name.substr(1)));
}

bool bringsFixedWidthIntegers(std::string_view name) {
    // clang-format off
    return startsWithAny(name, {"cuda/", "cublas", "cudnn", "cusparse", "cuda_pipeline", "cuda_awbarrier", "torch/"}) ||
           isAmong(name, {"stdint.h", "cstdint", "inttypes.h", "cinttypes", "cuda.h", "atomic", "bitset", "chrono", "complex",
                          "filesystem", "fstream", "future", "iomanip", "iostream", "istream", "iterator", "memory", "mutex",
                          "ostream", "random", "sstream", "stdexcept", "string", "string_view", "thread"});
    // clang-format on
}

bool isDeviceHeader(std::string_view name) {
    if (constexpr std::string_view folder = "cccl/"; name.starts_with(folder))
        name.remove_prefix(folder.size());
    if (name == "cub/cub.cuh" || name.ends_with("_host.h") || startsWithAny(name, {"cub/device/", "cub/util_alloc"}))
        return false;
    return isAmong(name, {"cuda.h", "cudaTypedefs.h", "cuComplex.h", "mma.h", "math_constants.h", "library_types.h"}) ||
           startsWithAny(name, {"cuda/", "cub/", "nv/", "thrust/", "cooperative_groups", "curand", "cuda_fp", "cuda_bf",
                                "cuda_pipeline", "cuda_awbarrier"});
}

} // namespace kp::adapt
