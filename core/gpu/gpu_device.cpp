#include "core/gpu/gpu_device.h"

#include "core/base/limits.h"
#include "core/base/this_process.h"
#include "core/device/launch_limits.h"
#include "core/gpu/device_list.h"
#include "core/gpu/faults.h"
#include "core/gpu/gpu_launch.h"
#include "core/gpu/module_cache.h"
#include "core/gpu/printf_count.h"

namespace kp {
namespace {

constexpr std::size_t assertOutputBytes = 16U << 10U;

/// Ends at a line where the text had to be cut.
std::string shortened(std::string text, std::size_t limitBytes) {
    if (text.size() > limitBytes) {
        const auto lineEnd = text.rfind('\n', limitBytes - 1);
        text.resize(lineEnd == std::string::npos ? limitBytes : lineEnd + 1);
    }
    return text;
}

CUresult enqueueAndWait(const std::function<void()>& enqueue) {
    try {
        enqueue();
    } catch (const DriverError& error) { // An early launch's fault shows when a later one is queued.
        if (!describeFault(error.result(), ""))
            throw;
    }
    return DriverApi::instance().cuCtxSynchronize();
}

} // namespace

RunResult runToEnd(const std::function<void()>& enqueue, const RunControl& control) {
    KP_CUDA(cuCtxSynchronize, );
    if (control.stop.stop_requested())
        throw cancelled();
    const OutputCapture capture;
    control.onKernel(true);
    const CUresult outcome = enqueueAndWait(enqueue);
    control.onKernel(false);

    std::string output = capture.standardOutput(2 * limits::printfBytes);
    RunResult result{.isCompleted = outcome == CUDA_SUCCESS,
                     .isOutputCut = output.size() > limits::printfBytes,
                     .assertOutput = shortened(capture.standardError(2 * assertOutputBytes), assertOutputBytes)};
    result.output = shortened(std::move(output), limits::printfBytes);
    if (auto fault = describeFault(outcome, result.assertOutput))
        result.findings.push_back(std::move(*fault));
    else
        DriverApi::instance().check(outcome, "Running the kernel");
    return result;
}

Bytes encodeForGpu(const TensorMap& map, int capability) {
    checkTensorMap(map);
    if (capability < 90) // Its code cannot use one, but a kernel with a fallback for it still has the parameter.
        return Bytes(TensorMap::encodedBytes);
    std::array<cuuint64_t, TensorMap::mostAxes> sizes{};
    std::array<cuuint64_t, TensorMap::mostAxes> strides{};
    std::array<cuuint32_t, TensorMap::mostAxes> box{};
    std::array<cuuint32_t, TensorMap::mostAxes> steps{};
    std::ranges::transform(map.axes, sizes.begin(), &TensorAxis::size);
    std::ranges::transform(map.axes, strides.begin(), &TensorAxis::strideBytes);
    std::ranges::transform(map.axes, box.begin(), &TensorAxis::box);
    std::ranges::transform(map.axes, steps.begin(), &TensorAxis::step);
    CUtensorMap encoded{};
    KP_CUDA(cuTensorMapEncodeTiled, &encoded, static_cast<CUtensorMapDataType>(map.element),
            static_cast<cuuint32_t>(map.axes.size()), std::bit_cast<void*>(map.address), sizes.data(), &strides[1],
            box.data(), steps.data(),
            static_cast<CUtensorMapInterleave>(modeOfBytes(map.interleaveBytes, smallestInterleave)),
            static_cast<CUtensorMapSwizzle>(modeOfBytes(map.swizzleBytes, smallestSwizzle)),
            static_cast<CUtensorMapL2promotion>(modeOfBytes(map.l2PromotionBytes, smallestL2Promotion)),
            static_cast<CUtensorMapFloatOOBfill>(map.fillsWithNan));
    return rawBytesOf(encoded);
}

GpuDevice::GpuDevice(unsigned index) : m_info(describeGpu(index)), m_context(index) {
    enlargePrintfRing();
}

std::optional<DeviceAddress> GpuDevice::allocate(const Allocation& allocation) {
    try {
        DeviceMemory memory(allocation.bytes);
        const DeviceAddress address = memory.address();
        m_allocations.emplace(address, std::move(memory));
        return address;
    } catch (const DriverError& error) {
        if (error.result() != CUDA_ERROR_OUT_OF_MEMORY)
            throw;
        return std::nullopt;
    }
}

void GpuDevice::free(DeviceAddress allocation) {
    const auto found = m_allocations.find(allocation);
    if (found == m_allocations.end())
        throw badInput("No allocation starts at {:#x}.", allocation);
    const DeviceRange freed{allocation, found->second.bytes()};
    std::erase_if(m_textures, [&](const auto& each) { return freed.holds(each.second.second); });
    m_allocations.erase(found);
}

void GpuDevice::write(DeviceAddress target, ByteView bytes) {
    KP_CUDA(cuMemcpyHtoD, target, bytes.data(), bytes.size());
}

void GpuDevice::read(DeviceAddress source, std::span<std::uint8_t> target) {
    KP_CUDA(cuMemcpyDtoH, target.data(), source, target.size());
}

ModuleId GpuDevice::load(const ModuleImage& image) {
    checkTarget(image.target, m_info);
    std::string log;
    m_modules.push_back(loadModule(image, log));
    return static_cast<ModuleId>(m_modules.size() - 1);
}

std::optional<DeviceRange> GpuDevice::findVariable(ModuleId module, const std::string& symbol) {
    return findGlobal(m_modules.at(module).get(), symbol);
}

TextureHandle GpuDevice::createTexture(const TextureImage& image) {
    auto mirror = std::make_unique<TexelMirror>(image, "a texture", false);
    const TextureHandle handle = mirror->handle();
    m_textures[handle] = {std::move(mirror), image.address};
    return handle;
}

void GpuDevice::destroyTexture(TextureHandle texture) {
    m_textures.erase(texture);
}

Bytes GpuDevice::encodeTensorMap(const TensorMap& map) {
    return encodeForGpu(map, m_info.capability);
}

RunResult GpuDevice::launch(ModuleId module, const KernelLaunch& launch, const SimulationPlan& /*simulation*/,
                            const RunControl& control) {
    GpuLaunch ready(m_modules.at(module).get(), launch, m_info);
    for (const auto& [handle, texture] : m_textures)
        texture.first->copyFrom(texture.second);
    RunResult result = runToEnd([&] { ready.enqueue(); }, control);
    for (const auto& [handle, texture] : m_textures) {
        if (result.isCompleted)
            texture.first->copyTo(texture.second);
    }
    result.resources = ready.resources();
    return result;
}

} // namespace kp
