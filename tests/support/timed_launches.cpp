#include "tests/support/timed_launches.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/device/architecture.h"
#include "core/run/gpu_probes.h"

namespace kp::test {

std::vector<ListedLaunch> launchesIn(const fs::path& source, const DeviceInfo& device) {
    return source.filename() == "probes.cu" ? probesFor(device) : readLaunchList(readFile(source, limits::sourceBytes));
}

DeviceInfo deviceOf(const GpuProfile& gpu) {
    return {.name = gpu.name,
            .capability = gpu.capability,
            .multiprocessors = gpu.multiprocessors,
            .l2Bytes = static_cast<std::uint32_t>(gpu.l2Bytes),
            .maxSharedBytesPerBlock = architectureOf(gpu.capability).sharedBytesPerBlock()};
}

std::vector<TimedLaunch> readTimedLaunches(const fs::path& table, std::span<const fs::path> sources,
                                           const GpuProfile& gpu) {
    const std::string times = '\n' + readFile(table, limits::sourceBytes);
    std::vector<TimedLaunch> launches;
    for (const fs::path& file : sources) {
        for (ListedLaunch& launch : launchesIn(file, deviceOf(gpu))) {
            const std::string key =
                fmt::format("\n{}\t{}\t{}\t", file.filename().string(), launch.kernel, launch.label);
            if (const std::size_t at = times.find(key); at != std::string::npos)
                launches.push_back(
                    {absolutePath(file), std::move(launch), std::stod(times.substr(at + key.size(), 20))});
        }
    }
    return launches;
}

GpuProfile profileFromTable(const fs::path& table, const GpuProfile& gpu) {
    std::map<std::string, double> times;
    for (const TimedLaunch& probe : readTimedLaunches(table, std::array{fs::path("probes.cu")}, gpu))
        times[probe.launch.label] = probe.timeUs;
    return profileFromProbes(deviceOf(gpu), [&](const std::string& label) { return times.at(label); });
}

} // namespace kp::test
