#include "core/gpu/buffer_set.h"

#include "core/base/units.h"

#include <algorithm>

namespace kp {
namespace {

std::uint64_t freeDeviceBytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    KP_CUDA(cuMemGetInfo, &free, &total);
    return free;
}

Error tooLarge(std::uint64_t needed, std::uint64_t free) {
    return badInput("The buffers need {} of GPU memory, counting the copies that restore them, but the limit is the {} "
                    "that is free.",
                    formatBytes(needed), formatBytes(free));
}

} // namespace

void BufferSet::keepOnly(std::span<const BufferSpec> specs) {
    std::erase_if(m_buffers, [&](const auto& buffer) {
        return std::find(specs.begin(), specs.end(), buffer->spec()) == specs.end();
    });
    std::vector<const Snapshot*> snapshots;
    for (const auto& buffer : m_buffers) {
        buffer->snapshot().restore();
        snapshots.push_back(&buffer->snapshot());
    }
    // A wild write of an earlier kernel may have landed in a snapshot itself.
    const std::vector<bool> isSpoilt = findChanged(snapshots, m_services);
    for (std::size_t index = 0; index < m_buffers.size(); ++index) {
        if (isSpoilt[index])
            m_buffers[index].reset();
    }
    std::erase(m_buffers, nullptr);
}

std::vector<std::shared_ptr<const GpuBuffer>> BufferSet::acquire(std::span<const BufferSpec> specs,
                                                                 const std::stop_token& stop) {
    std::uint64_t needed = 0;
    for (const BufferSpec& spec : specs)
        needed += spec.symbol.empty() && !find(spec) ? GpuBuffer::footprint(spec) : 0;
    const std::uint64_t free = needed > 0 ? freeDeviceBytes() : 0;
    if (needed > free)
        throw tooLarge(needed, free);

    std::vector<std::shared_ptr<const GpuBuffer>> buffers;
    try {
        for (const BufferSpec& spec : specs) {
            if (spec.symbol.empty() && !spec.holdsPointers && !find(spec))
                m_buffers.push_back(std::make_shared<GpuBuffer>(spec, m_services, stop));
            buffers.push_back(find(spec));
        }
    } catch (const DriverError& error) {
        if (error.result() == CUDA_ERROR_OUT_OF_MEMORY)
            throw tooLarge(needed, free);
        throw;
    }
    return buffers;
}

std::shared_ptr<const GpuBuffer> BufferSet::find(const BufferSpec& spec) const {
    const auto kept =
        std::find_if(m_buffers.begin(), m_buffers.end(), [&](const auto& buffer) { return buffer->spec() == spec; });
    return kept != m_buffers.end() ? *kept : nullptr;
}

} // namespace kp
