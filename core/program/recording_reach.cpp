#include "core/program/recording_reach.h"

#include "core/base/text.h"
#include "core/device/relocation.h"
#include "core/program/recording_source.h"
#include "core/setup/tensor_map_text.h"
#include "core/setup/variable_buffers.h"
#include "core/sim/exec/address_map.h"

#include <algorithm>

namespace kp {
namespace {

bool namesAnEnd(std::string_view path) {
    const std::string_view word = path.substr(path.find_last_of("._") + 1);
    return isAmong(word, {"end", "last"}) || word.ends_with("End");
}

class ReachTracer {
public:
    ReachTracer(const PendingLaunch& launch, PointerSearch search)
        : m_launch(launch), m_memory(launch.memory), m_layouts(launch.layouts), m_reach{search} {}

    Reach trace(const std::stop_token& stop) {
        listVariables();
        for (const ArgumentSlot& slot : m_layouts.arguments()) {
            if (!followTensorMap(slot) && slot.canHoldAddress())
                followArgument(slot);
        }
        for (const ptx::Variable* variable : m_launch.code.variables)
            followVariable(*variable);
        while (!m_pending.empty()) {
            throwIfStopped(stop);
            const std::size_t allocation = m_pending.back();
            m_pending.pop_back();
            scan(allocation);
        }
        for (auto& [index, allocation] : m_reach.allocations) {
            if (allocation.layout == nullptr)
                allocation = {&m_layouts.bytes(), true, true};
        }
        return std::move(m_reach);
    }

private:
    void listVariables() {
        const std::vector<DeviceVariable> settable = settableVariables(m_launch.kernel);
        const std::vector<DeviceVariable>& all = m_launch.kernel.variables;
        for (std::size_t index = 0; index < m_launch.moment.memory.size(); ++index) {
            if (m_memory[index].symbol.empty())
                continue;
            const std::string name = declaredNameOf(m_memory[index].symbol);
            m_variablesByName[name] = index;
            const auto variable = std::ranges::find(all, name, &DeviceVariable::name);
            if (std::ranges::count(settable, name, &DeviceVariable::name) > 0 &&
                variable->type.size == m_memory[index].range.bytes)
                m_reach.variables[index] = {&*variable};
        }
    }

    /// Null unless the argument is a map that the program has made, or points to one.
    const TensorMap* tensorMapOf(const ArgumentSlot& slot) {
        const KnownTensorMaps& known = m_launch.moment.tensorMaps;
        if (slot.type.kind != TypeKind::Pointer || known.isEmpty())
            return slot.type.size == TensorMap::encodedBytes ? known.find({m_launch.valueOf(slot), slot.type.size})
                                                             : nullptr;
        const auto place = m_memory.find(loadRaw<DeviceAddress>(m_launch.valueOf(slot)), 0);
        // An array of maps is no argument of this kind.
        return place && m_memory[place->allocation].range.bytes == TensorMap::encodedBytes
                   ? known.find(m_memory.before(place->allocation))
                   : nullptr;
    }

    bool followTensorMap(const ArgumentSlot& slot) {
        const TensorMap* const map = tensorMapOf(slot);
        const std::optional<MemoryPlace> tensor = map != nullptr ? m_memory.find(map->address, 0) : std::nullopt;
        if (!tensor && (map != nullptr || isTensorMapType(slot.type)))
            throw badInput("The argument {} is no tensor map that cuTensorMapEncodeTiled has made of memory that is "
                           "still allocated.",
                           slot.path);
        if (!tensor)
            return false;
        m_reach.tensorMaps[slot.path] = *map;
        m_reach.pointers[slot.path] = *tensor;
        add(*tensor, &pointerTypeOf(map->element).element());
        return true;
    }

    void refuseStoredTensorMaps(std::size_t allocation) {
        constexpr std::size_t alignment = 64;
        const ByteView contents = m_launch.moment.tensorMaps.isEmpty() ? ByteView() : m_memory.before(allocation);
        for (std::size_t at = 0; at < contents.size(); at += alignment) {
            if (m_launch.moment.tensorMaps.find(contents.subspan(at)) != nullptr)
                throw badInput("The kernel reaches a tensor map in an array, a struct or a variable, which a project "
                               "can pass only as an argument.");
        }
    }

    void followArgument(const ArgumentSlot& slot) {
        const auto value = loadRaw<std::uint64_t>(m_launch.valueOf(slot));
        const bool isPointer = slot.type.kind == TypeKind::Pointer;
        const bool mayBeObject =
            slot.kind() == ArgumentKind::Texture ||
            (m_reach.search == PointerSearch::ByValue && slot.type.scalar == Scalar::U64 && !isPointer);
        if (mayBeObject && m_launch.moment.textures.contains(value)) {
            m_reach.textures[slot.path] = value;
            return;
        }
        // Each of the simulator's own allocations has a wide slot of addresses to itself.
        const bool hasSlot = m_launch.moment.device.can.interpretPtx && value >= sim::addresses::hostAddressEnd;
        std::optional<MemoryPlace> place;
        if (isPointer)
            place = m_memory.find(value, hasSlot ? sim::addresses::mostRegionBytes / 2 : pointerMargin);
        else if (m_reach.search == PointerSearch::ByValue)
            place = m_memory.find(value, 0);
        // On a GPU, one allocation can start just where another ends.
        if (const auto earlier = m_memory.find(value - 1, 0); isPointer && earlier && place && place->offset == 0 &&
                                                              namesAnEnd(slot.path) &&
                                                              m_reach.allocations.contains(earlier->allocation))
            place = {earlier->allocation, earlier->offset + 1};
        if (place)
            m_reach.pointers[slot.path] = *place;
        follow({.address = value, .type = isPointer ? &slot.type : nullptr, .target = place},
               [&] { return "The argument " + slot.path; });
    }

    /// Whether the source's own value will do. It alone can give the addresses of functions and string literals.
    bool isAsCompiled(const ptx::Variable& variable, Bytes contents) {
        Bytes initial = variable.initial;
        initial.resize(contents.size());
        for (const ptx::Relocation& relocation : variable.relocations) {
            if (relocation.offset + relocation.bytes > contents.size())
                return false;
            const auto address =
                loadRaw<DeviceAddress>(&contents[std::min(relocation.offset / 8 * 8, contents.size() - 8)]);
            if (address == 0 || m_memory.find(address, 0))
                return false;
        }
        for (const ptx::Relocation& relocation : variable.relocations)
            std::copy_n(&initial[relocation.offset], relocation.bytes, &contents[relocation.offset]);
        return contents == initial;
    }

    void followVariable(const ptx::Variable& variable) {
        const std::string name = declaredNameOf(variable.name);
        const auto live = m_variablesByName.find(name);
        if (live == m_variablesByName.end()) {
            // The host knows nothing of one that is static in a function, but an earlier launch may have changed it.
            const bool isInFunction = contains(name, ")::") && variable.space == ptx::Space::Global;
            m_reach.hasHiddenState = m_reach.hasHiddenState || (isInFunction && m_launch.moment.launch.number > 1);
            return;
        }
        const std::size_t index = live->second;
        const bool isUnchanged = isAsCompiled(variable, m_memory.before(index));
        const auto settable = m_reach.variables.find(index);
        const bool isConstant = std::ranges::count(m_launch.kernel.variables, name, &DeviceVariable::name) > 0 &&
                                m_memory[index].range.bytes == variable.bytes && settable == m_reach.variables.end();
        if (isUnchanged && !variable.relocations.empty()) {
            m_reach.hasHiddenState = true;
        } else if (settable != m_reach.variables.end()) {
            settable->second.isAsCompiled = isUnchanged;
            add({index}, nullptr);
        } else if (!isUnchanged && (!isConstant || variable.relocations.empty())) {
            throw badInput("The program has changed the variable {}, which a project cannot set.", name);
        }
    }

    /// `pointee` is null where nothing says what is there.
    void add(const MemoryPlace& place, const Type* pointee) {
        const auto [entry, isNew] = m_reach.allocations.try_emplace(place.allocation);
        ReachedAllocation& allocation = entry->second;
        const MemoryLayout* former = allocation.layout;
        if (const auto variable = m_reach.variables.find(place.allocation);
            isNew && variable != m_reach.variables.end())
            view(allocation, {place.allocation}, variable->second.variable->type);
        if (pointee != nullptr) {
            view(allocation, place, *pointee);
            allocation.isWritable = allocation.isWritable || !pointee->isConst;
        }
        if (isNew || allocation.layout != former)
            m_pending.push_back(place.allocation);
    }

    void view(ReachedAllocation& allocation, const MemoryPlace& place, const Type& type) {
        const MemoryLayout& layout = m_layouts.of(type);
        const MemoryLayout& held = allocation.layout != nullptr ? *allocation.layout : layout;
        const std::uint64_t step = std::min(layout.element.size, held.element.size);
        const bool fits = held.standsFor(layout) && place.offset % static_cast<std::int64_t>(step) == 0 &&
                          m_memory[place.allocation].range.bytes % held.element.size == 0;
        allocation.layout = fits ? &held : &m_layouts.bytes();
        allocation.mayHideFloats = allocation.mayHideFloats || layout.type == nullptr ||
                                   (!fits && (layout.element.hasFloats() || held.element.hasFloats()));
    }

    void scan(std::size_t index) {
        refuseStoredTensorMaps(index);
        const MemoryLayout* known = m_reach.allocations.at(index).layout;
        const MemoryLayout& layout = known != nullptr ? *known : m_layouts.bytes();
        bool hasHiddenPointer = false;
        forEachPointerWord(m_memory, layout, m_reach.search, m_memory.before(index), [&](const PointerWord& word) {
            const std::size_t place = word.offset / sizeof(DeviceAddress) % layout.pointerWords.size();
            if (!word.target && !layout.pointerWords[place])
                return;
            hasHiddenPointer = hasHiddenPointer || !layout.pointerWords[place];
            follow(word, [&] {
                const std::string& name = m_memory[index].name;
                return fmt::format("The pointer at byte {} of {}", groupDigits(word.offset),
                                   name.empty() ? "an allocation" : name);
            });
        });
        if (hasHiddenPointer) { // A project moves no word that its type says is another number.
            ReachedAllocation& allocation = m_reach.allocations.at(index);
            allocation = {&m_layouts.bytes(), true, allocation.isWritable};
        }
    }

    template <typename Describe>
    void follow(const PointerWord& word, const Describe& describe) {
        const bool isPointer = word.type != nullptr && word.type->kind == TypeKind::Pointer;
        if (word.type != nullptr && !isPointer) {
            if (m_launch.moment.textures.contains(word.address))
                throw badInput("{} is a texture or a surface object, which a project can pass only as an argument.",
                               describe());
            return;
        }
        if (word.target)
            return add(*word.target, isPointer ? &word.type->element() : nullptr);
        const bool mayBeRegion = isPointer || word.address < sim::addresses::sharedWindow;
        const StrayAddress stray = mayBeRegion ? m_memory.classify(word.address) : StrayAddress::Other;
        if (stray == StrayAddress::Function ||
            (isPointer && word.address != 0 && word.type->element().name == "function"))
            throw badInput("{} is the address of a function, which would mean nothing in another build.", describe());
        if (stray == StrayAddress::Unlisted)
            throw badInput("{} leads to a table of virtual functions, a string literal, or memory that a kernel "
                           "allocated. A project can hold none of these.",
                           describe());
    }

    const PendingLaunch& m_launch;
    LaunchMemory& m_memory;
    MemoryLayouts& m_layouts;
    Reach m_reach;
    std::map<std::string, std::size_t> m_variablesByName;
    std::vector<std::size_t> m_pending;
};

} // namespace

void forEachPointerWord(const LaunchMemory& memory, const MemoryLayout& layout, PointerSearch search, ByteView contents,
                        const std::function<void(const PointerWord&)>& visit) {
    if (layout.element.isUniform() && std::ranges::count(layout.pointerWords, true) == 0 &&
        (layout.type->kind != TypeKind::Struct || search == PointerSearch::ByType))
        return;
    for (std::uint64_t offset = 0; offset + sizeof(DeviceAddress) <= contents.size(); offset += sizeof(DeviceAddress)) {
        PointerWord word{offset, loadRaw<DeviceAddress>(&contents[offset]), layout.handleAt(offset)};
        if (word.address == 0)
            continue;
        if (word.type != nullptr ? word.type->kind == TypeKind::Pointer : search == PointerSearch::ByValue)
            word.target = memory.find(word.address, word.type != nullptr ? pointerMargin : 0);
        visit(word);
    }
}

Reach traceReach(const PendingLaunch& launch, PointerSearch search, const std::stop_token& stop) {
    return ReachTracer(launch, search).trace(stop);
}

} // namespace kp
