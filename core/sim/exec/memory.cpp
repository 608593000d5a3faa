#include "core/sim/exec/memory.h"

#include "core/base/error.h"
#include "core/base/this_process.h"
#include "core/base/units.h"
#include "core/data/generator.h"
#include "core/sim/exec/address_map.h"

namespace kp::sim {
namespace {

constexpr std::uint64_t gridWorkspaceBytes = 8;
/// Far from the numbers that a kernel might pass by mistake.
constexpr std::uint64_t firstTexelHandle = 0x7E7E0001;

void requireRoom(std::span<const ModuleVariable> variables, std::span<const BufferSpec> buffers) {
    UInt128 needed = 0;
    for (const ModuleVariable& variable : variables)
        needed += variable.bytes;
    for (const BufferSpec& buffer : buffers)
        needed += buffer.symbol.empty() ? buffer.bytes() : 0;
    const std::uint64_t room = usableMemoryBytes() / 4 * 3;
    if (needed > room) {
        throw badInput("The buffers need {}, but the simulator's limit is {}, three quarters of this machine's memory.",
                       formatBytes(static_cast<std::uint64_t>(std::min<UInt128>(needed, UINT64_MAX))),
                       formatBytes(room));
    }
}

TexelView viewOf(const Region& region, const BufferSpec& spec, const TextureOptions& options) {
    TexelView view{.region = &region,
                   .scalar = spec.element.lanes.front().scalar,
                   .channels = static_cast<unsigned>(spec.element.lanes.size()),
                   .options = options};
    const std::vector<std::uint64_t> shape = options.isLinearMemory ? std::vector{spec.elementCount()} : spec.shape;
    if (shape.size() > view.extent.size() || view.channels > 4 || !spec.element.isUniform() ||
        sizeOf(view.scalar) > 4 || region.bytes == 0)
        throw badInput("{} cannot be a texture or a surface.", spec.name);
    view.dimensions = static_cast<unsigned>(shape.size());
    std::copy(shape.rbegin(), shape.rend(), view.extent.begin());
    return view;
}

} // namespace

GlobalMemory::GlobalMemory(std::span<const ModuleVariable> variables, std::span<const BufferSpec> buffers,
                           const std::stop_token& stop)
    : m_specs(buffers.begin(), buffers.end()), m_holders(buffers.size()),
      m_isWritten(FirstVariableRegion + variables.size() + buffers.size()) {
    requireRoom(variables, buffers);
    add("the kernel's parameters", ptx::Space::Constant, 0);
    add("the grid's barrier", ptx::Space::Global, gridWorkspaceBytes);
    for (const ModuleVariable& variable : variables) {
        const Region& region =
            add(variable.name, variable.isConstant ? ptx::Space::Constant : ptx::Space::Global, variable.bytes);
        std::copy_n(variable.initial.begin(), std::min<std::uint64_t>(variable.initial.size(), variable.bytes),
                    region.data);
    }
    for (const BufferSpec& buffer : buffers) {
        const auto variable = std::ranges::find(variables, buffer.symbol, &ModuleVariable::symbol);
        const bool isVariable = variable != variables.end() && variable->bytes == buffer.bytes();
        Region& region = isVariable ? m_regions[FirstVariableRegion + (variable - variables.begin())]
                                    : add(buffer.name, ptx::Space::Global, buffer.bytes());
        region.elementBytes = isVariable ? 0 : static_cast<std::uint32_t>(buffer.element.size);
        m_bufferRegions.push_back(region.index);
        m_compiledValues.push_back(isVariable ? variable->initial : Bytes());
        if (buffer.fill != Fill::Initial)
            fill(m_bufferRegions.size() - 1, stop);
    }
}

void GlobalMemory::fill(std::size_t buffer, const std::stop_token& stop) {
    const Region& region = regionOf(buffer);
    generateAll(m_specs[buffer], {region.data, region.bytes}, stop);
    if (const Bytes& compiled = m_compiledValues[buffer]; m_specs[buffer].fill == Fill::Initial)
        std::copy_n(compiled.begin(), std::min<std::uint64_t>(compiled.size(), region.bytes), region.data);
}

void GlobalMemory::updateVariables(std::span<const BufferSpec> buffers, const std::stop_token& stop) {
    for (std::size_t index = 0; index < m_specs.size(); ++index) {
        if (buffers[index] != m_specs[index] && buffers[index].isLaidOutLike(m_specs[index])) {
            m_specs[index] = buffers[index];
            fill(index, stop);
        }
    }
}

Region& GlobalMemory::add(std::string name, ptx::Space space, std::uint64_t bytes) {
    const auto index = static_cast<std::uint32_t>(m_regions.size());
    return m_regions.emplace_back(Region{std::move(name), space, index, m_storage.emplace_back(bytes).data(), bytes});
}

void GlobalMemory::bind(const Program& program, const KernelCall& call) {
    const std::vector<KernelParameter>& places = program.parameters;
    const auto hasItsSize = [](const KernelParameter& place, const Bytes& value) {
        return place.bytes == value.size();
    };
    if (!std::equal(places.begin(), places.end(), call.parameters.begin(), call.parameters.end(), hasItsSize))
        throw badInput("The launch's arguments do not have the number and sizes of the kernel's parameters.");

    Region& region = m_regions[ParameterRegion];
    region.bytes = places.empty() ? 0 : places.back().offset + places.back().bytes;
    m_storage[ParameterRegion] = ZeroedMemory(region.bytes);
    region.data = m_storage[ParameterRegion].data();
    std::fill_n(m_regions[GridWorkspaceRegion].data, gridWorkspaceBytes, 0);
    for (std::size_t index = 0; index < places.size(); ++index)
        std::copy(call.parameters[index].begin(), call.parameters[index].end(), region.data + places[index].offset);
    for (std::size_t buffer = 0; buffer < m_specs.size(); ++buffer)
        regionOf(buffer).name = m_specs[buffer].name;

    const auto put = [&](const PointerPatch& patch, std::uint64_t value) {
        const KernelParameter& place = places.at(patch.parameter);
        if (place.bytes < sizeof value || patch.offset > place.bytes - sizeof value)
            throw badInput("A buffer's address does not fit in its parameter.");
        storeRaw(region.data + place.offset + patch.offset, value);
    };
    for (const PointerPatch& patch : call.patches)
        put(patch, addresses::ofRegion(regionOf(patch.buffer).index));
    m_texels.clear();
    for (const TexelBinding& binding : call.textures) {
        put(binding.place, firstTexelHandle + m_texels.size());
        const Region& texels = regionOf(binding.place.buffer);
        m_texels.push_back(viewOf(texels, m_specs[binding.place.buffer], binding.options));
    }
}

const TexelView* GlobalMemory::texelsOf(std::uint64_t handle) const {
    return handle - firstTexelHandle < m_texels.size() ? &m_texels[handle - firstTexelHandle] : nullptr;
}

void GlobalMemory::read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) const {
    const Region& region = m_regions[m_bufferRegions[m_holders[buffer]]];
    const BufferSpec& spec = m_specs[buffer];
    if (offset > region.bytes || target.size() > region.bytes - offset)
        throw badInput("That is past the end of {}.", spec.name);
    if (moment == Moment::After) {
        std::copy_n(region.data + offset, target.size(), target.data());
        return;
    }
    // Keeping a copy would halve the size of what can be simulated, so the contents are made again.
    const std::uint64_t size = spec.element.size;
    const std::uint64_t start = offset / size * size;
    Bytes whole((offset - start + target.size() + size - 1) / size * size);
    generate(spec, offset / size, whole);
    if (const Bytes& compiled = m_compiledValues[buffer]; spec.fill == Fill::Initial && start < compiled.size())
        std::copy_n(&compiled[start], std::min<std::uint64_t>(compiled.size() - start, whole.size()), whole.data());
    std::copy_n(whole.data() + (offset - start), target.size(), target.data());
}

std::vector<bool> GlobalMemory::writtenBuffers() const {
    std::vector<bool> written(m_specs.size());
    for (std::size_t buffer = 0; buffer < written.size(); ++buffer)
        written[buffer] = m_holders[buffer] != buffer || m_isWritten[m_bufferRegions[buffer]];
    return written;
}

} // namespace kp::sim
