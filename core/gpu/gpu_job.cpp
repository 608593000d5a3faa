#include "core/gpu/gpu_job.h"

#include "core/base/overloaded.h"
#include "core/device/launch_limits.h"
#include "core/gpu/gpu_device.h"

namespace kp {

GpuJob::GpuJob(LaunchPlan plan, std::shared_ptr<const LoadedModule> module, const DeviceInfo& device)
    : m_plan(std::move(plan)), m_capability(device.capability), m_module(std::move(module)),
      m_startingHolders(m_plan.buffers.size()) {
    for (const KernelCall& call : m_plan.calls)
        checkingCall(call, [&] { m_launches.emplace_back(m_module->handle.get(), call.launch, device); });
}

void GpuJob::attach(BufferSet& buffers, ServiceKernels& services, const std::stop_token& stop, const GpuJob* former) {
    m_buffers = buffers.acquire(m_plan.buffers, stop);
    std::vector<std::shared_ptr<GpuBuffer>> made;
    std::vector<DeviceAddress> addresses;
    for (std::size_t index = 0; index < m_buffers.size(); ++index) {
        const BufferSpec& spec = m_plan.buffers[index];
        if (!m_buffers[index] && former != nullptr && former->m_plan.buffers[index] == spec)
            m_buffers[index] = former->m_buffers[index];
        if (!m_buffers[index])
            m_buffers[index] = made.emplace_back(makeOwnBuffer(spec, services, stop));
        addresses.push_back(m_buffers[index]->address());
    }
    m_relocation = Relocation(m_plan.buffers, addresses);
    for (const auto& buffer : made)
        buffer->relocate(m_relocation, services);
    if (former != nullptr)
        m_startingHolders = former->m_holders;
    for (const KernelCall& call : m_plan.calls) {
        for (const BufferArgument& argument : call.buffers) {
            if (const auto* texture = std::get_if<TextureOptions>(&argument.kind)) {
                const BufferSpec& buffer = m_plan.buffers.at(argument.buffer);
                m_mirrors.try_emplace(placeOf(call, argument), textureImageOf(buffer, 0, *texture), buffer.name,
                                      call.launch.traits.textures.gathers);
            }
        }
    }
}

std::shared_ptr<GpuBuffer> GpuJob::makeOwnBuffer(const BufferSpec& spec, ServiceKernels& services,
                                                 const std::stop_token& stop) const {
    const std::optional<DeviceRange> variable =
        spec.symbol.empty() ? std::nullopt : findGlobal(m_module->handle.get(), spec.symbol);
    if (!variable) // Of one that the module lacks, no kernel can tell where it lies.
        return std::make_shared<GpuBuffer>(spec, services, stop);
    if (variable->bytes < spec.bytes())
        throw badInput("The variable {} has {} bytes, but its type has {}.", spec.name, variable->bytes, spec.bytes());
    return std::make_shared<GpuBuffer>(spec, variable->address, services, stop);
}

GpuJob::Place GpuJob::placeOf(const KernelCall& call, const BufferArgument& argument) {
    return {call.step, argument.parameter, argument.offset};
}

/// A map in memory is written by the first launch that needs it, which is never a timed one.
Bytes GpuJob::valueOf(const AsTensorMap& argument, DeviceAddress buffer) {
    Bytes encoded = encodeForGpu(argument.on(buffer), m_capability);
    if (!argument.isInMemory)
        return encoded;
    const auto [stored, isNew] = m_storedMaps.try_emplace(encoded, encoded.size());
    if (isNew)
        KP_CUDA(cuMemcpyHtoD, stored->second.address(), encoded.data(), encoded.size());
    return rawBytesOf(stored->second.address());
}

void GpuJob::enqueue(const Wrapper& wrap) {
    m_holders = m_startingHolders;
    const std::vector<KernelCall>& calls = m_plan.calls;
    const auto addressOf = [&](const BufferArgument& argument) {
        return m_buffers[m_holders[argument.buffer]]->address();
    };
    forEachLaunch(m_plan, m_holders, [&](std::size_t index) {
        const KernelCall& call = calls[index];
        GpuLaunch& launch = m_launches[index];
        for (const BufferArgument& argument : call.buffers) {
            const auto handleOfCopy = [&](const TextureOptions& /*options*/) {
                const TexelMirror& mirror = m_mirrors.at(placeOf(call, argument));
                mirror.copyFrom(addressOf(argument));
                return rawBytesOf(mirror.handle());
            };
            const auto pointer = [&](AsPointer kind) { return rawBytesOf(kind.from(addressOf(argument))); };
            const auto tensorMap = [&](const AsTensorMap& kind) { return valueOf(kind, addressOf(argument)); };
            launch.bind(argument, std::visit(Overloaded{pointer, handleOfCopy, tensorMap}, argument.kind));
        }
        wrap(launch, call);
        for (const BufferArgument& argument : call.buffers) {
            if (const auto mirror = m_mirrors.find(placeOf(call, argument)); mirror != m_mirrors.end())
                mirror->second.copyTo(addressOf(argument));
        }
        return true;
    });
}

/// A pointer's constness proves nothing, so what was written is found by looking.
void GpuJob::findWrites(ServiceKernels& services, RunResult& result) {
    std::vector<const Snapshot*> snapshots;
    for (const Snapshot& variable : m_module->variables)
        snapshots.push_back(&variable);
    const std::size_t firstBuffer = snapshots.size();
    for (const auto& buffer : m_buffers)
        snapshots.push_back(&buffer->snapshot());
    const std::vector<bool> changed = findChanged(snapshots, services);

    m_spoilt.clear();
    for (std::size_t index = 0; index < firstBuffer; ++index) {
        const auto isIt = [&](const auto& buffer) { return buffer->address() == snapshots[index]->live().address; };
        if (changed[index] && std::ranges::none_of(m_buffers, isIt))
            m_spoilt.push_back(snapshots[index]);
    }
    for (std::size_t buffer = 0; buffer < m_buffers.size(); ++buffer) {
        const bool isChanged = changed[firstBuffer + buffer];
        result.isBufferWritten.push_back(isChanged || m_holders[buffer] != buffer);
        if (!isChanged)
            continue;
        m_spoilt.push_back(&m_buffers[buffer]->snapshot());
        const std::vector<Finding> overruns = m_buffers[buffer]->checkGuardZones();
        result.findings.insert(result.findings.end(), overruns.begin(), overruns.end());
    }
}

std::vector<const Snapshot*> GpuJob::variables() const {
    std::vector<const Snapshot*> snapshots;
    for (const auto& buffer : m_buffers) {
        if (!buffer->spec().symbol.empty())
            snapshots.push_back(&buffer->snapshot());
    }
    return snapshots;
}

void GpuJob::read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) const {
    const std::size_t holder = m_holders[buffer];
    const GpuBuffer& memory = *m_buffers[moment == Moment::After ? holder : buffer];
    const auto source = [&](std::uint64_t first, std::span<std::uint8_t> part) { memory.read(moment, first, part); };
    m_relocation.readStored(memory.spec(), source, offset, target);
}

} // namespace kp
