#pragma once

#include <chrono>
#include <cstdint>

/// Every stated limit, as listed in docs/reference/limits.md. Beyond one, the request is refused with the limit named.
namespace kp::limits {

inline constexpr std::uint64_t sourceBytes = 16U << 20U;
inline constexpr std::size_t includedFiles = 10'000;
inline constexpr std::uint64_t includedBytes = 256U << 20U;
inline constexpr std::chrono::seconds compileTime{300};
inline constexpr std::uint64_t compilerMemoryBytes = 8ULL << 30U;
inline constexpr std::size_t diagnostics = 1'000;
inline constexpr std::size_t scannedTokens = 1U << 23U;
inline constexpr int scannedNesting = 200;
inline constexpr std::size_t instancesPerTemplate = 16;

inline constexpr std::uint64_t projectBytes = 1U << 20U;
inline constexpr std::size_t expressionLength = 4'096;
inline constexpr int expressionDepth = 200;
inline constexpr std::size_t variableChain = 64;

inline constexpr std::uint64_t bufferBytes = 64ULL << 30U;
inline constexpr std::size_t bufferDimensions = 8;
inline constexpr std::size_t elementScalars = 4'096;
inline constexpr std::uint64_t tableBytes = 64U << 20U;
inline constexpr std::uint64_t unpackedArrayBytes = 2ULL << 30U;
inline constexpr std::uint64_t imagePixels = 1U << 28U;
inline constexpr std::uint64_t imageFileBytes = 1U << 30U;
inline constexpr std::uint64_t formulaSteps = 1ULL << 36U;
inline constexpr std::uint64_t chainLaunches = 100'000;
inline constexpr std::size_t chainDistinctLaunches = 4'096;
inline constexpr std::size_t programSteps = 100'000;
inline constexpr std::size_t printfBytes = 1U << 20U;
inline constexpr std::size_t printfCalls = 1U << 18U;

inline constexpr std::uint64_t binaryBytes = 1U << 30U;
inline constexpr std::uint64_t binaryImageBytes = 256U << 20U;
inline constexpr std::chrono::seconds disassemblyTime{120};
inline constexpr std::size_t disassemblyBytes = 256U << 20U;

inline constexpr int ptxNesting = 256;
inline constexpr std::size_t ptxItems = 1U << 23U;
inline constexpr std::uint32_t ptxRegisterRange = 1U << 22U;

inline constexpr unsigned simulatorThreads = 1'024;
inline constexpr std::uint64_t simulatorStackBytes = 64U << 10U;
inline constexpr std::size_t simulatorCallDepth = 1'024;
inline constexpr std::uint64_t simulatorWorkingBytes = 8ULL << 30U;
inline constexpr std::uint64_t traceBytes = 512U << 20U;
inline constexpr std::uint64_t predictedBlockInstructions = 30'000'000;

inline constexpr std::uint64_t cacheEntryBytes = 512U << 20U;
inline constexpr std::uint64_t scannedFileBytes = 64U << 20U;
inline constexpr unsigned searchDepth = 10;
inline constexpr std::size_t searchedNames = 500'000;
inline constexpr std::size_t sweptValues = 10'000;
inline constexpr std::uint64_t sweepCombinations = 1'000'000;
inline constexpr std::size_t sweepCandidates = 100'000;
inline constexpr std::int64_t historyRunsPerSource = 500;
inline constexpr std::int64_t historyRuns = 5'000;
inline constexpr std::int64_t historyTextBytes = 256U << 20U;
inline constexpr std::int64_t historyBuildBytes = 256U << 20U;
inline constexpr std::int64_t historyTrials = 200'000;
inline constexpr std::uint32_t messageBytes = 1U << 30U;

} // namespace kp::limits
