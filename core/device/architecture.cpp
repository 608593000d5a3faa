#include "core/device/architecture.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <array>

namespace kp {
namespace {

constexpr std::uint32_t kib = 1024;

// clang-format off
constexpr auto architectures = std::to_array<Architecture>({
    // Capability, example, warps, shared memory, registers of a block, blocks.
    { 50, "GTX 750",     64,  64 * kib},
    { 52, "GTX 980",     64,  96 * kib},
    { 53, "Jetson Nano", 64,  64 * kib, 32768},
    { 60, "P100",        64,  64 * kib},
    { 61, "GTX 1080",    64,  96 * kib},
    { 62, "Jetson TX2",  64,  64 * kib, 32768},
    { 70, "V100",        64,  96 * kib},
    { 72, "Xavier",      64,  96 * kib},
    { 75, "T4",          32,  64 * kib},
    { 80, "A100",        64, 164 * kib},
    { 86, "RTX 3090",    48, 100 * kib},
    { 87, "Orin",        48, 164 * kib},
    { 88, "Ampere",      48, 100 * kib},
    { 89, "RTX 4090",    48, 100 * kib},
    { 90, "H100",        64, 228 * kib},
    {100, "B200",        64, 228 * kib},
    {101, "Thor",        48, 228 * kib}, // CUDA 13 renamed it sm_110.
    {103, "B300",        64, 228 * kib},
    {107, "Rubin",       32, 228 * kib, 65536, 16},
    {110, "Thor",        48, 228 * kib},
    {120, "RTX 5090",    48, 100 * kib},
    {121, "GB10",        48, 100 * kib},
});
// clang-format on

} // namespace

std::uint32_t Architecture::mostThreadsWith(std::uint32_t registersOfThread) const {
    constexpr std::uint32_t registerUnit = 8;
    constexpr std::uint32_t threadUnit = 4 * threadsPerWarp; // A warp for each of an SM's four partitions.
    const std::uint32_t allocated = (std::max(registersOfThread, 1U) + registerUnit - 1) / registerUnit * registerUnit;
    return std::min(registersPerBlock / allocated / threadUnit * threadUnit, threadsPerBlock);
}

std::span<const Architecture> knownArchitectures() {
    return architectures;
}

const Architecture* findArchitecture(int capability) {
    const auto* found = std::ranges::find(architectures, capability, &Architecture::capability);
    return found != architectures.end() ? found : nullptr;
}

const Architecture& architectureOf(int capability) {
    if (const Architecture* found = findArchitecture(capability))
        return *found;
    std::vector<std::string> known(architectures.size());
    std::ranges::transform(architectures, known.begin(),
                           [](const Architecture& each) { return std::to_string(each.capability); });
    throw badInput("The limits of sm_{} are not known, so neither is its occupancy. Known are sm_{}.", capability,
                   join(known, ", "));
}

} // namespace kp
