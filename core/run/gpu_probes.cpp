#include "core/run/gpu_probes.h"

#include "core/base/embedded.h"
#include "core/device/architecture.h"
#include "core/device/statistics.h"

namespace kp {

namespace {

constexpr std::string_view probesPath = "resources/probes/probes.cu";

} // namespace

std::vector<ListedLaunch> probesFor(const DeviceInfo& device) {
    std::vector<ListedLaunch> probes = readLaunchList(embeddedText(probesPath));
    for (ListedLaunch& probe : probes)
        probe.setup.variables = {{"sms", std::to_string(device.multiprocessors)},
                                 {"l2", std::to_string(device.l2Bytes)},
                                 {"smem", std::to_string(device.maxSharedBytesPerBlock)}};
    return probes;
}

GpuProfile profileFromProbes(const DeviceInfo& device,
                             const std::function<double(const std::string&)>& microsecondsOf) {
    GpuProfile gpu{device.name, device.capability, device.multiprocessors, device.l2Bytes};
    gpu.launchUs = microsecondsOf("launch");
    gpu.clockMHz = 1e6 / (microsecondsOf("clock") - gpu.launchUs);
    // The counts follow from each probe's launch and loops.
    const auto cyclesOfEach = [&](const char* label, double count) {
        return (microsecondsOf(label) - gpu.launchUs) * gpu.clockMHz / count;
    };
    const double multiprocessors = device.multiprocessors;
    const auto l2Bytes = static_cast<double>(device.l2Bytes);
    constexpr double emptyKernelCycles = 15;
    constexpr double addressCycles = 5;
    gpu.blockStartCycles = cyclesOfEach("small blocks", 200 * multiprocessors);
    gpu.blockChangeCycles = cyclesOfEach("one small block at a time", 100) - emptyKernelCycles;
    // Where a multiprocessor holds only one such block, the change is part of that time.
    gpu.warpStartCycles = cyclesOfEach("large blocks", 200 * 32);
    if (architectureOf(device.capability).warps < 64)
        gpu.warpStartCycles = 2 * std::max(gpu.warpStartCycles - gpu.blockChangeCycles / 32, 1.0);
    gpu.doubleCycles = cyclesOfEach("double rate", 100 * 64 * 8);
    gpu.tensorCycles = cyclesOfEach("tensor rate", 100 * 64 * 4);
    gpu.sharedLatency = cyclesOfEach("shared latency", 500 * 16);
    gpu.l1Latency = cyclesOfEach("l1 latency", 500 * 16) - addressCycles;
    const double loopCycles = cyclesOfEach("chase in l1", 20'000) - gpu.l1Latency;
    gpu.l2Latency = cyclesOfEach("chase in l2", 8192) - loopCycles;
    gpu.memoryLatency = cyclesOfEach("chase in memory", 8192) - loopCycles;
    gpu.portReadBytes = 1 / cyclesOfEach("one multiprocessor reads", l2Bytes / 8);
    gpu.portWriteBytes = 1 / cyclesOfEach("one multiprocessor writes", l2Bytes / 8);
    gpu.l2ReadBytes = 1 / cyclesOfEach("l2 reads", l2Bytes / 8 * 40);
    gpu.l2WriteBytes = 1 / cyclesOfEach("l2 writes", l2Bytes / 8 * 20);
    gpu.memoryBytes = 1 / cyclesOfEach("memory reads", 1U << 29U);
    gpu.scatteredSectorBytes = cyclesOfEach("memory random reads", multiprocessors * 16 * 256 * 16) * gpu.memoryBytes;
    gpu.atomicCycles = cyclesOfEach("atomics on one word", multiprocessors * 256 * 4);
    gpu.floatAtomicCycles = cyclesOfEach("float atomics on one word", multiprocessors * 256 * 4);
    return gpu;
}

GpuProfile measureGpu(Workers workers, const DeviceInfo& device, const std::stop_token& stop) {
    if (!device.can.measureTime)
        throw missing("Only a real GPU can be measured, and this is the simulator.");
    if (device.capability < 75)
        throw badInput("Times can be predicted for sm_75 and later, and the {} is older.", device.name);
    const std::vector<ListedLaunch> probes = probesFor(device);
    const fs::path file = fs::path("/nonexistent") / probesPath;
    return profileFromProbes(device, [&](const std::string& label) {
        RunRequest request = requestFor(*std::ranges::find(probes, label, &ListedLaunch::label),
                                        {Project::forSource(file), {{file, std::string(embeddedText(probesPath))}}},
                                        device, workers.builds, stop);
        request.timed = Timed::Alone;
        const Run run = execute(workers, std::move(request), {}, stop);
        if (!run.timing || run.timing->method != TimingMethod::Cupti)
            throw systemFailure("The probe \"{}\" could not be timed. {}", label,
                                run.timing ? "It needs CUPTI: " + run.timing->fallbackReason : run.outcome());
        return summarize(run.timing->samplesUs).median;
    });
}

} // namespace kp
