#include "core/predict/gpu_profile.h"

#include "core/base/embedded.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/architecture.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace kp {

namespace {

constexpr int profileFormat = 1;

constexpr std::array<std::pair<const char*, double GpuProfile::*>, 19> properties{
    {{"clock_mhz", &GpuProfile::clockMHz},
     {"launch_us", &GpuProfile::launchUs},
     {"block_start_cycles", &GpuProfile::blockStartCycles},
     {"block_change_cycles", &GpuProfile::blockChangeCycles},
     {"warp_start_cycles", &GpuProfile::warpStartCycles},
     {"double_cycles", &GpuProfile::doubleCycles},
     {"tensor_cycles", &GpuProfile::tensorCycles},
     {"shared_latency", &GpuProfile::sharedLatency},
     {"l1_latency", &GpuProfile::l1Latency},
     {"l2_latency", &GpuProfile::l2Latency},
     {"memory_latency", &GpuProfile::memoryLatency},
     {"port_read_bytes", &GpuProfile::portReadBytes},
     {"port_write_bytes", &GpuProfile::portWriteBytes},
     {"l2_read_bytes", &GpuProfile::l2ReadBytes},
     {"l2_write_bytes", &GpuProfile::l2WriteBytes},
     {"memory_bytes", &GpuProfile::memoryBytes},
     {"scattered_sector_bytes", &GpuProfile::scatteredSectorBytes},
     {"atomic_cycles", &GpuProfile::atomicCycles},
     {"float_atomic_cycles", &GpuProfile::floatAtomicCycles}}};

/// The H100's, with what NVIDIA's white papers and published microbenchmarks give for the model.
GpuProfile publishedProfileOf(const GpuModel& model) {
    GpuProfile profile = parseGpuProfile(embeddedText("resources/probes/h100.json"));
    const bool isForDataCentres = model.capability == 80 || model.capability == 90;
    const bool isGeForce = model.id.starts_with("rtx");
    const double cyclesInNanosecond = model.clockMHz / 1000.0;
    constexpr double shareOfPeak = 0.92;
    profile.name = model.name;
    profile.capability = model.capability;
    profile.multiprocessors = model.multiprocessors;
    profile.l2Bytes = std::uint64_t{model.l2MiB} << 20U;
    profile.clockMHz = model.clockMHz;
    profile.launchUs = model.capability >= 89 ? 1 : 1.6;
    profile.doubleCycles = isForDataCentres ? 4 : 64;
    // GeForce cards sum in single precision at half the rate.
    profile.tensorCycles = model.capability == 80 ? 8 : (isGeForce ? 32 : 16);
    profile.l2Latency = model.capability < 89 ? 215 : 260;
    profile.memoryLatency = (isForDataCentres ? 350 : 270) * cyclesInNanosecond;
    profile.memoryBytes = shareOfPeak * 2 * model.memoryClockMHz * (model.busBits / 8.0) / model.clockMHz;
    // A slice of L2 moves up to 32 bytes in a cycle. There are 80 in an A100, and elsewhere 4 for each 32 bits of the
    // bus.
    profile.l2ReadBytes =
        std::min(26.0 * model.multiprocessors,
                 isForDataCentres ? 2800.0 : 3.5 * model.busBits * (model.capability >= 89 ? 1.5 : 1));
    profile.l2WriteBytes = profile.l2ReadBytes * (isForDataCentres ? 0.6 : 0.9);
    return profile;
}

} // namespace

PredictedGpu gpuToPredict(std::string_view name) {
    if (namesGpuProfile(name))
        return {concerning(std::string(name), [&] { return parseGpuProfile(readFile(name, 1U << 16U)); }),
                Validation::Measured};
    const GpuModel& model = gpuModelNamed(name);
    const std::string path = fmt::format("resources/probes/{}.json", model.id);
    if (std::ranges::count(embeddedFiles(), path, &EmbeddedFile::path) == 0)
        return {publishedProfileOf(model), Validation::Published, model.memoryMiB << 20U};
    GpuProfile measured = parseGpuProfile(embeddedText(path));
    measured.name = model.name;
    return {std::move(measured), Validation::Validated, model.memoryMiB << 20U};
}

PredictedGpu gpuToPredict(const DeviceInfo& device) {
    if (const GpuModel* model = findModelOf(device))
        return gpuToPredict(model->id);
    GpuModel model = std::ranges::min(gpuModels(), {}, [&](const GpuModel& each) {
        return std::pair(std::abs(each.capability - device.capability),
                         std::abs(static_cast<double>(each.multiprocessors) - device.multiprocessors));
    });
    model.name = device.name;
    model.capability = device.capability;
    model.multiprocessors = device.multiprocessors;
    model.l2MiB = std::max(device.l2Bytes >> 20U, 1U);
    model.clockMHz = static_cast<int>(device.boostClockMHz);
    return {publishedProfileOf(model), Validation::Published};
}

bool namesGpuProfile(std::string_view name) {
    return toLower(name).ends_with(".json");
}

Ceilings ceilingsOf(const GpuProfile& gpu) {
    constexpr double schedulers = 4;
    constexpr double flopsOfWarp = 2 * warpLanes;
    constexpr double flopsOfProduct = 2 * 16 * 8 * 16;
    const double cycles = gpu.clockMHz * 1e6;
    const double issues = cycles * gpu.multiprocessors * schedulers;
    return {gpu.memoryBytes * cycles, gpu.l2ReadBytes * cycles, issues * flopsOfWarp / (gpu.capability > 80 ? 1 : 2),
            issues * flopsOfWarp / gpu.doubleCycles, issues * flopsOfProduct / gpu.tensorCycles};
}

std::string formatGpuProfile(const GpuProfile& profile) {
    nlohmann::ordered_json json{{"format", profileFormat},
                                {"name", profile.name},
                                {"capability", profile.capability},
                                {"multiprocessors", profile.multiprocessors},
                                {"l2_bytes", profile.l2Bytes}};
    for (const auto& [key, member] : properties)
        json[key] = std::round(profile.*member * 100) / 100;
    return json.dump(2) + '\n';
}

GpuProfile parseGpuProfile(std::string_view text) {
    const auto json = nlohmann::json::parse(text, nullptr, false);
    if (!json.is_object() || !json.contains("format"))
        throw badInput("This is no GPU profile. 'kpad device measure' writes one.");
    if (json["format"] != profileFormat)
        throw badInput("This GPU profile has format {}, and this Kernelpad reads format {}.", json["format"].dump(),
                       profileFormat);
    const auto numberOf = [&](const char* key, double most) {
        const double value = json.contains(key) && json[key].is_number() ? json[key].get<double>() : 0;
        if (value < 0.01 || value > most)
            throw badInput("The GPU profile needs {}, as a number from 0.01 to {}.", key, most);
        return value;
    };
    GpuProfile profile{json.contains("name") && json["name"].is_string() ? json["name"].get<std::string>() : "this GPU",
                       static_cast<int>(numberOf("capability", 999)),
                       static_cast<std::uint32_t>(std::ceil(numberOf("multiprocessors", 9999))),
                       static_cast<std::uint64_t>(std::ceil(numberOf("l2_bytes", 1e12)))};
    for (const auto& [key, member] : properties)
        profile.*member = numberOf(key, 1e6);
    architectureOf(profile.capability);
    return profile;
}

} // namespace kp
