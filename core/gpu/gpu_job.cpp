#include "core/gpu/gpu_job.h"

namespace kp {

GpuJob::GpuJob(LaunchPlan plan, std::shared_ptr<const LoadedModule> module, const DeviceInfo& device)
    : m_plan(std::move(plan)), m_module(std::move(module)), m_startingHolders(m_plan.buffers.size()) {
    for (const KernelCall& call : m_plan.calls)
        m_launches.emplace_back(m_module->handle.get(), call, device);
}

void GpuJob::attach(BufferSet& buffers, ServiceKernels& services, const std::stop_token& stop, const GpuJob* former) {
    m_buffers = buffers.acquire(m_plan.buffers, stop);
    for (std::size_t index = 0; index < m_buffers.size(); ++index) {
        const BufferSpec& spec = m_plan.buffers[index];
        if (!m_buffers[index])
            m_buffers[index] = former != nullptr && former->m_plan.buffers[index] == spec
                                   ? former->m_buffers[index]
                                   : makeVariable(spec, services, stop);
    }
    if (former != nullptr)
        m_startingHolders = former->m_holders;
    for (const KernelCall& call : m_plan.calls) {
        for (const TexelBinding& binding : call.textures)
            mirrorOf(call, binding);
    }
}

std::shared_ptr<const GpuBuffer> GpuJob::makeVariable(const BufferSpec& spec, ServiceKernels& services,
                                                      const std::stop_token& stop) const {
    const DriverApi& driver = DriverApi::instance();
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    const CUresult found = driver.cuModuleGetGlobal(&address, &bytes, m_module->handle.get(), spec.symbol.c_str());
    if (found == CUDA_ERROR_NOT_FOUND) // It was optimised away, so no kernel can tell where it lies.
        return std::make_shared<GpuBuffer>(spec, services, stop);
    driver.check(found, "cuModuleGetGlobal");
    if (bytes < spec.bytes())
        throw badInput("The variable {} has {} bytes, but its type has {}.", spec.name, bytes, spec.bytes());
    return std::make_shared<GpuBuffer>(spec, address, services, stop);
}

TexelMirror& GpuJob::mirrorOf(const KernelCall& call, const TexelBinding& binding) {
    const PointerPatch& place = binding.place;
    return m_mirrors
        .try_emplace({call.step, place.parameter, place.offset}, m_plan.buffers.at(place.buffer), binding.options,
                     call.traits.textures.gathers)
        .first->second;
}

void GpuJob::enqueue(const Wrapper& wrap) {
    m_holders = m_startingHolders;
    const std::vector<KernelCall>& calls = m_plan.calls;
    const auto addressOf = [&](const PointerPatch& place) { return m_buffers[m_holders[place.buffer]]->address(); };
    forEachLaunch(m_plan, m_holders, [&](std::size_t index) {
        const KernelCall& call = calls[index];
        KernelLaunch& launch = m_launches[index];
        for (const PointerPatch& patch : call.patches)
            launch.bind(patch, addressOf(patch));
        for (const TexelBinding& binding : call.textures) {
            mirrorOf(call, binding).copyFrom(addressOf(binding.place));
            launch.bind(binding.place, mirrorOf(call, binding).handle());
        }
        wrap(launch, call);
        for (const TexelBinding& binding : call.textures)
            mirrorOf(call, binding).copyTo(addressOf(binding.place));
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
    m_buffers[moment == Moment::After ? holder : buffer]->read(moment, offset, target);
}

} // namespace kp
