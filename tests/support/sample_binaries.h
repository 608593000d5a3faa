#pragma once

#include "tests/support/sandbox.h"

/// The files of tests/samples/binaries, which all hold the kernels of kernels.cu.
namespace kp::test {

inline constexpr auto sampleBinaries =
    std::to_array<const char*>({"11.8-compute_90.ptx", "11.8-sm_52.cubin", "12.8-sm_90a.cubin", "12.8-sm_100a.cubin",
                                "13.0-lz4.fatbin", "13.0-zstd.fatbin"});

inline fs::path samplePath(std::string_view name) {
    return repositoryFile("tests/samples/binaries") / name;
}

inline std::string sampleContents(std::string_view name) {
    return readFile(samplePath(name), 1U << 20U);
}

} // namespace kp::test

#define KP_SKIP_WITHOUT_NVDISASM()                                                                                     \
    if (kp::findToolkit().disassemblers.empty())                                                                       \
    QSKIP("This test needs nvdisasm, which 'packaging/dev.sh setup' fetches.")
