#include "core/program/recording_buffers.h"

#include "core/base/text.h"
#include "core/program/recording_folder.h"
#include "core/setup/variable_buffers.h"

#include <algorithm>
#include <numeric>

namespace kp {
namespace {

/// More allocations of one type than this share a buffer, since each buffer costs a file and a GPU's guard zones.
constexpr std::size_t mostKeptApart = 32;

} // namespace

RecordedBuffers::RecordedBuffers(const PendingLaunch& launch, const Reach& reach) : m_launch(launch), m_reach(reach) {
    addArguments();
    addVariables();
    addOthers();
}

/// No device has such addresses, and read as floats or doubles they are NaNs, so data hardly has them by chance.
DeviceAddress RecordedBuffers::storedAddressOf(std::size_t buffer) {
    return 0x7FF1'0000'0000'0000 + (std::uint64_t{buffer} << 40U);
}

RecordedBuffer& RecordedBuffers::addBuffer(std::string name, RecordedBuffer::Owner owner, std::size_t allocation) {
    m_buffers.push_back({std::move(name), owner, m_reach.allocations.at(allocation)});
    addPart(allocation);
    return m_buffers.back();
}

void RecordedBuffers::addPart(std::size_t allocation) {
    constexpr std::uint64_t widestAccess = 16;
    RecordedBuffer& buffer = m_buffers.back();
    const std::uint64_t step = std::lcm(buffer.view.layout->element.size, widestAccess);
    const std::uint64_t start = (buffer.bytes + step - 1) / step * step;
    const ReachedAllocation& view = m_reach.allocations.at(allocation);
    buffer.view.mayHideFloats = buffer.view.mayHideFloats || view.mayHideFloats;
    buffer.view.isWritable = buffer.view.isWritable || view.isWritable;
    buffer.parts.push_back({allocation, static_cast<std::int64_t>(start)});
    buffer.bytes = start + m_launch.memory[allocation].range.bytes;
    m_homes[allocation] = {m_buffers.size() - 1, start};
}

/// A buffer is named after the first of the arguments that point lowest in it.
void RecordedBuffers::addArguments() {
    std::vector<std::pair<const ArgumentSlot*, MemoryPlace>> pointers;
    for (const ArgumentSlot& slot : m_launch.layouts.arguments()) {
        const auto place = m_reach.pointers.find(slot.path);
        if (place != m_reach.pointers.end() && !m_reach.variables.contains(place->second.allocation))
            pointers.emplace_back(&slot, place->second);
    }
    std::ranges::stable_sort(pointers, {}, [](const auto& pointer) { return std::abs(pointer.second.offset); });
    for (const auto& [slot, place] : pointers) {
        const auto elementBytes =
            static_cast<std::int64_t>(m_reach.allocations.at(place.allocation).layout->element.size);
        if (!m_homes.contains(place.allocation) && place.offset % elementBytes == 0)
            addBuffer(slot->path, RecordedBuffer::Owner::Argument, place.allocation).ownersOffset = place.offset;
    }
}

void RecordedBuffers::addVariables() {
    for (const auto& [allocation, reached] : m_reach.variables) {
        const std::string& name = reached.variable->name;
        const bool isTaken =
            std::ranges::count(m_buffers, name, &RecordedBuffer::name) > 0 || m_reach.textures.contains(name);
        if (m_reach.allocations.contains(allocation))
            addBuffer(fmt::format("{}{}", isTaken ? variablePrefix : "", name), RecordedBuffer::Owner::Variable,
                      allocation);
    }
}

void RecordedBuffers::addOthers() {
    std::map<std::string, std::vector<std::size_t>> byType;
    for (const auto& [allocation, view] : m_reach.allocations) {
        if (!m_homes.contains(allocation))
            byType[view.layout->cast()].push_back(allocation);
    }
    const auto isArguments = [&](std::size_t allocation) {
        return std::ranges::any_of(m_reach.pointers,
                                   [&](const auto& each) { return each.second.allocation == allocation; });
    };
    for (auto& [cast, allocations] : byType) {
        std::optional<std::size_t> pool;
        // An argument's comes first, since it keeps a buffer to itself.
        std::ranges::stable_partition(allocations, isArguments);
        for (const std::size_t allocation : allocations) {
            const std::string& name = m_launch.memory[allocation].name;
            if (pool) {
                addPart(allocation);
                continue;
            }
            addBuffer(unusedName(name.empty() ? toLower(cast) + "data" : name), RecordedBuffer::Owner::Project,
                      allocation);
            if (allocations.size() > mostKeptApart && !isArguments(allocation))
                pool = allocation;
        }
    }
}

std::string RecordedBuffers::unusedName(std::string_view wanted) const {
    const auto isTaken = [&](const std::string& name) {
        return std::ranges::count(m_buffers, name, &RecordedBuffer::name) > 0 ||
               std::ranges::count(m_launch.layouts.arguments(), name, &ArgumentSlot::path) > 0 ||
               std::ranges::count(m_launch.kernel.variables, name, &DeviceVariable::name) > 0;
    };
    std::string name = plainNameOf(wanted);
    for (int number = 2; isTaken(name); ++number)
        name = fmt::format("{}_{}", plainNameOf(wanted), number);
    return name;
}

std::optional<Bytes> RecordedBuffers::contentsOf(std::size_t buffer, Moment moment) {
    LaunchMemory& memory = m_launch.memory;
    RecordedBuffer& own = m_buffers[buffer];
    const MemoryLayout& layout = *own.view.layout;
    own.holdsPointers = own.holdsPointers || std::ranges::any_of(layout.handles, [](const auto& handle) {
                            return handle.second->kind == TypeKind::Pointer;
                        });
    Bytes contents(own.bytes);
    bool isComplete = true;
    for (const MemoryPlace& part : own.parts) {
        const Bytes& original =
            moment == Moment::Before ? memory.before(part.allocation) : memory.after(part.allocation);
        std::uint8_t* copy = contents.data() + part.offset;
        std::ranges::copy(original, copy);
        forEachPointerWord(memory, layout, m_reach.search, original, [&](const PointerWord& word) {
            const auto home = word.target ? m_homes.find(word.target->allocation) : m_homes.end();
            if (home != m_homes.end()) {
                const auto [target, start] = home->second;
                own.holdsPointers = m_buffers[target].isPointedTo = true;
                storeRaw(copy + word.offset,
                         storedAddressOf(target) + start + static_cast<std::uint64_t>(word.target->offset));
            } else if (word.type != nullptr && word.type->kind == TypeKind::Pointer) {
                const StrayAddress stray = word.target ? StrayAddress::Unlisted : memory.classify(word.address);
                if (stray == StrayAddress::Freed)
                    storeRaw(copy + word.offset, freedAddress);
                const bool isLeftAlone =
                    word.address == loadRaw<DeviceAddress>(&memory.before(part.allocation)[word.offset]);
                isComplete = isComplete && isLeftAlone;
            }
        });
    }
    return isComplete ? std::optional(std::move(contents)) : std::nullopt;
}

} // namespace kp
