#include "core/debug/thread_state.h"

#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/sim/exec/address_map.h"
#include <cmath>
#include <ranges>

namespace kp::debug {

namespace {

using Storage = sim::SourceVariable::Storage;

constexpr std::size_t mostLeaves = 64;
constexpr std::uint64_t mostVariableBytes = 1024;

/// Fills in what is not yet known of `image` from `value`, which lies at `offset` in it. Gives how many bytes that was.
std::size_t fillIn(Image& image, std::int64_t offset, ByteView value, const Setter& setter) {
    std::size_t filled = 0;
    for (std::size_t byte = 0; byte < value.size(); ++byte) {
        if (const std::size_t at = offset + byte; at < image.bytes.size() && !image.isKnown[at]) {
            image.bytes[at] = value[byte];
            image.setters[at] = setter;
            image.isKnown[at] = true;
            ++filled;
        }
    }
    return filled;
}

MemoryId memoryAt(DeviceAddress address) {
    return {ptx::Space::Global,
            static_cast<std::uint32_t>(sim::addresses::slotOf(address) - sim::addresses::FirstRegionSlot)};
}

/// For memory whose declared type is not the one that is used, as where an array of char is carved up.
Scalar scalarOfOpcode(std::string_view opcode, unsigned bytes) {
    if (opcode.ends_with(".f32") || opcode.ends_with(".f64"))
        return bytes == 4 ? Scalar::F32 : Scalar::F64;
    return integerOfSize(bytes, true).value_or(Scalar::U8);
}

} // namespace

Image imageOf(const BlockTrace& trace, const Spot& spot, Tick since, Tick moment) {
    Image image(spot.bytes);
    const auto memory = trace.memories.find(spot.memory);
    if (memory == trace.memories.end())
        return image;
    const std::vector<std::uint32_t>& writes = memory->second.writes;
    auto next =
        std::ranges::partition_point(writes, [&](std::uint32_t write) { return trace.accesses[write].tick < moment; });
    for (std::size_t left = spot.bytes;
         left > 0 && next != writes.begin() && trace.accesses[*std::prev(next)].tick >= since;) {
        const TracedAccess& access = trace.accesses[*--next];
        for (LaneMask lanes = trace.lanesAt(access, spot);
             lanes != 0;) { // Of lanes that write one place, the last counts.
            const unsigned lane = warpLanes - 1 - std::countl_zero(lanes);
            lanes &= ~sim::laneBit(lane);
            left -= fillIn(image, static_cast<std::int64_t>(trace.offsetOf(access, lane) - spot.offset),
                           trace.bytesOf(access, lane),
                           {access.tick, trace.steps[access.tick].warp * warpLanes + lane, access.site});
        }
    }
    return image;
}

bool ThreadState::isInScope(std::uint32_t scope, const Stop& stop) const {
    const std::uint32_t function = functionScopeOf(m_source, stop.scope);
    for (std::uint32_t open = stop.scope; open != scope; open = m_source.scopes[open].parent) {
        if (open == function)
            return false;
    }
    return true;
}

std::vector<std::uint32_t> ThreadState::visibleVariables() const {
    const int line = m_trace.program->sites[m_stop.site].line;
    std::vector<std::uint32_t> visible;
    for (std::uint32_t number = 0; number < m_source.variables.size(); ++number) {
        const sim::SourceVariable& each = variable(number);
        if (each.storage == Storage::Result ||
            (each.storage == Storage::Shared && (each.type.kind == TypeKind::Array || each.scope == 0)))
            continue;
        // A function's body is a block inside it, which its first and last steps lie outside.
        const bool isOfBody = m_source.scopes[each.scope].functionName.empty() &&
                              m_source.scopes[each.scope].parent == functionScopeOf(m_source, m_stop.scope);
        if (each.scope == 0 ? each.type.size <= 64
                            : (isOfBody || isInScope(each.scope, m_stop)) &&
                                  (each.line <= line || !m_source.scopes[each.scope].functionName.empty()))
            visible.push_back(number);
    }
    std::ranges::stable_sort(visible, {}, [&](std::uint32_t number) {
        return std::pair(variable(number).scope != 0,
                         m_source.scopes[variable(number).scope].functionName.empty() ? variable(number).line : 0);
    });
    return visible;
}

std::vector<Leaf> ThreadState::leavesOf(std::uint32_t number) const {
    return debug::leavesOf(variable(number).type, variable(number).name, 0,
                           std::min(variable(number).type.size, mostVariableBytes), mostLeaves);
}

Image ThreadState::valueOf(std::uint32_t number, unsigned lane, Tick moment) const {
    const sim::SourceVariable& own = variable(number);
    const std::uint64_t size = std::min(own.type.size, mostVariableBytes);
    const Tick since = m_path.startOfCall(m_stop);
    if (own.storage == Storage::Frame)
        return imageOf(m_trace,
                       {{ptx::Space::Local, m_path.warp()},
                        std::uint64_t{lane} * m_trace.program->stackBytes + m_stop.frame + own.address,
                        size},
                       since, moment);
    if (own.storage == Storage::Shared)
        return imageOf(m_trace, {{ptx::Space::Shared, static_cast<std::uint32_t>(own.address)}, 0, size}, 0, moment);
    Image image(size);
    if (const auto first = m_trace.startingValues.find(number); first != m_trace.startingValues.end()) {
        image = imageOf(m_trace,
                        {memoryAt(own.address), own.address - m_trace.memories.at(memoryAt(own.address)).address, size},
                        0, moment);
        fillIn(image, 0, first->second, {});
    }
    fillIn(image, 0, own.constant, {});
    const auto all = m_trace.assignmentsByWarpAndVariable.find({m_path.warp(), number});
    if (all == m_trace.assignmentsByWarpAndVariable.end())
        return image;
    // An inner call of the same function has registers of its own. Its result is for this call, though.
    const std::uint16_t depth = m_trace.steps[m_stop.begin].depth;
    auto next = std::ranges::partition_point(
        all->second, [&](std::uint32_t each) { return m_trace.assignments[each].tick < moment; });
    for (std::size_t left = size;
         left > 0 && next != all->second.begin() && m_trace.assignments[*std::prev(next)].tick >= since;) {
        const TracedAssignment& assignment = m_trace.assignments[*--next];
        if (sim::hasLane(assignment.lanes, lane) &&
            (m_trace.steps[assignment.tick].depth == depth || own.storage == Storage::Result))
            left -= fillIn(
                image, assignment.offset, m_trace.bytesOf(assignment, lane),
                {assignment.tick, m_path.warp() * warpLanes + lane, m_trace.instructionAt(assignment.tick).site});
    }
    return image;
}

std::string ThreadState::withIndicesEvaluated(std::string_view name) const {
    std::string result;
    int depth = 0;
    for (std::size_t at = 0, start = 0; at < name.size(); ++at) {
        if (name[at] == '[' && depth++ == 0)
            start = at + 1;
        else if (name[at] == ']' && --depth == 0)
            result += fmt::format("[{}]", Expression(std::string(name.substr(start, at - start)))
                                              .evaluate([this](const std::string& inner) { return lookUp(inner); })
                                              .toString());
        else if (depth == 0)
            result += name[at];
    }
    return result;
}

std::optional<Number> ThreadState::lookUpShared(const std::string& name) const {
    for (const sim::SourceVariable& each : m_source.variables) {
        if (each.storage != Storage::Shared || name.substr(0, name.find_first_of(".[")) != each.name)
            continue;
        const MemoryId memory{ptx::Space::Shared, static_cast<std::uint32_t>(each.address)};
        std::uint64_t offset = 0;
        const Type* type = &each.type;
        for (std::size_t at = each.name.size(); at < name.size() && name[at] == '[' && type->kind == TypeKind::Array;
             at = name.find(']', at) + 1) {
            type = &type->element();
            offset += parseUnsigned(std::string_view(name).substr(at + 1, name.find(']', at) - at - 1)).value_or(0) *
                      type->size;
        }
        for (const Leaf& leaf : debug::leavesOf(each.type, each.name, offset, type->size, mostLeaves)) {
            if (leaf.name != name)
                continue;
            const Image image = imageOf(m_trace, {memory, leaf.offset, leaf.bytes()}, 0, m_stop.end);
            return image.isKnown[0] ? leaf.numberIn(image.bytes.data()) : Number::real(NAN);
        }
        return Number::real(NAN); // Which meets no condition, as an index outside the array should not.
    }
    return std::nullopt;
}

std::optional<Number> ThreadState::lookUp(const std::string& written) const {
    const std::string name = withIndicesEvaluated(written);
    const sim::Geometry& geometry = m_trace.geometry;
    const std::array<std::pair<std::string_view, Dim3>, 4> shapes{
        {{"threadIdx.", sim::coordinatesOf(m_path.thread(), geometry.block)},
         {"blockIdx.", m_trace.block},
         {"blockDim.", geometry.block},
         {"gridDim.", geometry.grid}}};
    for (const auto& [start, shape] : shapes) {
        if (name.size() == start.size() + 1 && name.starts_with(start) && name.back() >= 'x' && name.back() <= 'z')
            return Number::integer(shape[name.back() - 'x']);
    }
    for (const std::uint32_t number : visibleVariables() | std::views::reverse) {
        if (name.substr(0, name.find_first_of(".[")) != variable(number).name)
            continue;
        const std::vector<Leaf> leaves = leavesOf(number);
        const auto leaf = std::ranges::find(leaves, name, &Leaf::name);
        if (leaf == leaves.end())
            break;
        const Image image = valueOf(number, m_path.lane(), m_stop.end);
        return image.isKnown[leaf->offset] ? leaf->numberIn(&image.bytes[leaf->offset]) : Number::real(NAN);
    }
    return name == "warpSize" ? std::optional(Number::integer(warpLanes)) : lookUpShared(name);
}

std::optional<ThreadState::Local> ThreadState::localAt(std::uint64_t offset) const {
    for (const Stop* stop = &m_stop;; stop = &m_path.stops()[*stop->caller]) {
        for (const sim::SourceVariable& each : m_source.variables) {
            if (each.storage == Storage::Frame && offset - (stop->frame + each.address) < each.type.size &&
                functionScopeOf(m_source, each.scope) == functionScopeOf(m_source, stop->scope))
                return Local{&each, stop->frame + each.address};
        }
        if (!stop->caller)
            return std::nullopt;
    }
}

const sim::SourceVariable* ThreadState::variableOf(MemoryId memory) const {
    const auto found = std::ranges::find_if(m_source.variables, [&](const sim::SourceVariable& each) {
        return memory.space == ptx::Space::Shared ? each.storage == Storage::Shared && each.address == memory.index
                                                  : each.storage == Storage::Global && memoryAt(each.address) == memory;
    });
    return found != m_source.variables.end() ? &*found : nullptr;
}

std::vector<Leaf> ThreadState::leavesAt(const TracedAccess& access) const {
    const std::uint64_t offset = m_trace.offsetOf(access, m_path.lane());
    const std::string& name = m_trace.memories.at(access.memory).name;
    std::vector<Leaf> leaves;
    if (access.memory.space == ptx::Space::Local) {
        const std::uint64_t own = offset % m_trace.program->stackBytes;
        if (const std::optional<Local> local = localAt(own)) {
            leaves = debug::leavesOf(local->variable->type, local->variable->name, own - local->start, access.bytes,
                                     mostLeaves);
            for (Leaf& leaf : leaves)
                leaf.offset += offset - own + local->start;
        }
        return leaves;
    }
    if (access.memory == MemoryId{ptx::Space::Global, sim::ParameterRegion} || name == "a string literal")
        return leaves;
    const auto buffer = std::ranges::find(m_buffers, name, &BufferSpec::name);
    if (const sim::SourceVariable* known = variableOf(access.memory))
        leaves = debug::leavesOf(known->type, known->name, offset, access.bytes, mostLeaves);
    else if (access.memory.space == ptx::Space::Global && buffer != m_buffers.end())
        leaves = debug::leavesOf(*buffer, offset, access.bytes);
    const sim::Instruction& step = m_trace.instructionAt(access.tick);
    const unsigned size =
        step.elementBytes != 0 ? std::min<unsigned>(step.elementBytes, access.bytes) : std::min(access.bytes, 4U);
    if (!leaves.empty() && (leaves.front().bytes() > 1 || size == 1))
        return leaves;
    leaves.clear();
    for (unsigned start = 0; start < access.bytes; start += size)
        leaves.push_back({fmt::format("byte {} of {}", offset + start, name), offset + start,
                          scalarOfOpcode(m_trace.program->opcodes[step.opcode], size)});
    return leaves;
}

std::string ThreadState::pointerText(DeviceAddress address, std::uint64_t elementBytes) const {
    namespace addresses = sim::addresses;
    const std::uint64_t slot = addresses::slotOf(address);
    std::string name;
    DeviceAddress start = 0;
    if (const auto local = slot == addresses::LocalSlot
                               ? localAt(address - addresses::localWindow - addresses::localOrigin)
                               : std::nullopt) {
        name = (local->variable->type.kind == TypeKind::Array ? "" : "&") + local->variable->name;
        start = addresses::localWindow + addresses::localOrigin + local->start;
    } else if (const std::uint64_t array = slot - addresses::FirstSharedArraySlot;
               array < m_trace.program->sharedArrays.size()) {
        name = m_trace.program->sharedArrays[array].name;
        start = addresses::originOf(slot) + m_trace.program->sharedArrays[array].offset;
    } else if (const auto memory = m_trace.memories.find(memoryAt(address));
               slot >= addresses::FirstRegionSlot && memory != m_trace.memories.end()) {
        name = memory->second.name;
        start = memory->second.address;
    } else {
        return address == 0 ? "null" : fmt::format("{:#x}", address);
    }
    const std::uint64_t distance = address < start ? start - address : address - start;
    if (distance == 0)
        return name;
    const bool isWhole = elementBytes > 0 && distance % elementBytes == 0;
    return fmt::format("{} {} {}", name, address < start ? '-' : '+',
                       isWhole ? std::to_string(distance / elementBytes) : counted(distance, "byte"));
}

std::string ThreadState::textOf(const Leaf& leaf, const std::uint8_t* value) const {
    if (leaf.type != nullptr && leaf.type->kind == TypeKind::Pointer)
        return pointerText(loadRaw<DeviceAddress>(value), leaf.type->element().size);
    for (const Enumerator& each :
         leaf.type != nullptr ? std::span(leaf.type->enumerators) : std::span<const Enumerator>()) {
        if (leaf.numberIn(value).toWhole() == each.value)
            return each.name;
    }
    return leaf.bitWidth != 0 ? leaf.numberIn(value).toString() : formatScalar(leaf.scalar, value);
}

} // namespace kp::debug
