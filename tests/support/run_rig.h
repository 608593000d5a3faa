#pragma once

#include "core/machine/build_flow.h"
#include "core/machine/run_flow.h"
#include "tests/support/sandbox.h"

#include <cstring>

namespace kp::test {

/// Compiles and launches through the same workflows and workers as the front ends.
class RunRig {
public:
    explicit RunRig(std::string_view device = "gpu");

    /// Applies to later launches.
    Project project;
    SimulationOptions simulation;
    ProgressSink onProgress = [](double) {};

    PlannedLaunch plan(const std::string& source, const LaunchSetup& setup = {});
    RunResult launch(const std::string& source, const LaunchSetup& setup = {}, const std::stop_token& stop = {});

    /// All of a buffer of the last launch.
    template <typename T>
    std::vector<T> values(std::string_view buffer) {
        const Bytes bytes = contents(buffer);
        std::vector<T> result(bytes.size() / sizeof(T));
        std::memcpy(result.data(), bytes.data(), result.size() * sizeof(T));
        return result;
    }

    /// Whether a plain kernel gives its right result.
    bool stillWorks();

    RunFlow& runs() { return m_runs; }
    const DeviceInfo& device() const { return m_device; }
    const Kernel& kernel() const { return m_kernel; }
    const Sandbox& sandbox() const { return m_sandbox; }

private:
    Bytes contents(std::string_view buffer);

    Sandbox m_sandbox;
    BuildFlow m_builds;
    RunFlow m_runs;
    DeviceInfo m_device;
    Kernel m_kernel;
    std::vector<BufferSpec> m_buffers;
};

/// The messages of the findings, or "completed".
std::string outcomeOf(const RunResult& result);

/// Source of `spin(nanoseconds)`, which waits on the GPU's own clock, and so always ends.
inline constexpr const char* spinSource = R"(
__global__ void spin(unsigned long long nanoseconds) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
    while (now - start < nanoseconds);
})";

} // namespace kp::test
