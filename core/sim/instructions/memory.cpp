#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/shortcuts.h"
#include "core/sim/instructions/families.h"
#include "core/sim/instructions/move.h"
#include "core/sim/instructions/qualifiers.h"

namespace kp::sim {
namespace {

/// The step's `mode` is its Ordering, and its operands are the vector's elements.
Transfer transferOf(const Warp& warp, const Instruction& step, unsigned bytes) {
    return {step.address.space, warp.active, bytes, static_cast<Ordering>(step.mode)};
}

template <typename Element, unsigned Count>
void load(Warp& warp, const Instruction& step) {
    constexpr unsigned bytes = sizeof(Element) * Count;
    alignas(32) LaneData data;
    if (!loadThroughWindow<bytes>(warp, step, data))
        loadLanesOf<bytes>(warp, step, transferOf(warp, step, bytes), computeAddresses(warp, step.address), data);
    unpackRows<Element, Count, bytes>(warp, step, [&](unsigned row) { return &data[row * rowLanes * bytes]; });
}

template <typename Element, unsigned Count>
void store(Warp& warp, const Instruction& step) {
    constexpr unsigned bytes = sizeof(Element) * Count;
    alignas(32) LaneData data;
    packRows<Element, Count>(warp, step, [&](unsigned row) { return &data[row * rowLanes * bytes]; });
    if (!storeThroughWindow<bytes>(warp, step, data))
        storeLanesOf<bytes>(warp, step, transferOf(warp, step, bytes), computeAddresses(warp, step.address), data);
}

/// For the widths and lengths that are too rare for routines of their own. The step's `target` says whether to
/// extend the sign.
void loadAnyVector(Warp& warp, const Instruction& step) {
    const unsigned size = step.elementBytes;
    const auto bytes = static_cast<unsigned>(size * step.operands.size());
    const unsigned spareBits = 64 - 8 * size;
    LaneData data;
    loadLanes(warp, step, transferOf(warp, step, bytes), addressesOf(warp, step), data);
    for (std::size_t element = 0; element < step.operands.size(); ++element) {
        const Operand& result = step.operands[element];
        forEachLane(warp.active, [&](unsigned lane) {
            std::uint64_t value = 0;
            std::memcpy(&value, &data[std::size_t{lane} * bytes + element * size], size);
            if (step.target != 0)
                value = static_cast<std::uint64_t>(static_cast<std::int64_t>(value << spareBits) >> spareBits);
            if (result.isWide)
                warp.registers.slots<std::uint64_t>(result)[lane] = value;
            else
                warp.registers.slots<std::uint32_t>(result)[lane] = static_cast<std::uint32_t>(value);
        });
    }
}

void storeAnyVector(Warp& warp, const Instruction& step) {
    const unsigned size = step.elementBytes;
    const auto bytes = static_cast<unsigned>(size * step.operands.size());
    LaneData data;
    for (std::size_t element = 0; element < step.operands.size(); ++element) {
        const Operand& source = step.operands[element];
        forEachLane(warp.active, [&](unsigned lane) {
            const std::uint64_t value = source.isWide ? warp.registers.read<std::uint64_t>(source)[lane]
                                                      : warp.registers.read<std::uint32_t>(source)[lane];
            std::memcpy(&data[std::size_t{lane} * bytes + element * size], &value, size);
        });
    }
    storeLanes(warp, step, transferOf(warp, step, bytes), addressesOf(warp, step), data);
}

/// A kernel's parameter, at the offset in the step's `target`: the same for every lane, and known to be in bounds.
template <typename Element>
void loadKernelParameter(Warp& warp, const Instruction& step) {
    Lanes<Element> values;
    values.fill(loadRaw<Element>(warp.block->launch().memory.regions()[ParameterRegion].data + step.target));
    warp.registers.write(step.operands[0], warp.active, values);
}

/// For one kind, width and length of access.
struct Routines {
    Routine general;
    /// The shortcuts, where there are any, by the width of the address's register.
    Routine forNarrowBase;
    Routine forWideBase;
};

template <typename Element, unsigned Count>
Routines routinesOf(Effect effect) {
    if (effect == Effect::Loads) {
        return {vectorised<load<Element, Count>>, shortcut<loadRows<Element, Count, std::uint32_t>>,
                shortcut<loadRows<Element, Count, std::uint64_t>>};
    }
    return {vectorised<store<Element, Count>>, shortcut<storeRows<Element, Count, std::uint32_t>>,
            shortcut<storeRows<Element, Count, std::uint64_t>>};
}

Routines routinesFor(Effect effect, ptx::Type type, std::size_t count) {
    const bool isPlain = type.bits >= 32 || type.kind != ptx::TypeKind::Signed || effect == Effect::Stores;
    // The count is in the units, and the bits in the rest.
    switch (isPlain ? std::size_t{type.bits} * 10 + count : 0) {
    case 81:
        return routinesOf<std::uint8_t, 1>(effect);

    case 161:
        return routinesOf<std::uint16_t, 1>(effect);
    case 321:
        return routinesOf<std::uint32_t, 1>(effect);
    case 322:
        return routinesOf<std::uint32_t, 2>(effect);
    case 324:
        return routinesOf<std::uint32_t, 4>(effect);
    case 641:
        return routinesOf<std::uint64_t, 1>(effect);

    default:
        return {plain(effect == Effect::Loads ? loadAnyVector : storeAnyVector)};
    }
}

/// What ld and st have in common.
struct Form {
    ptx::Space space = ptx::Space::Generic;
    Ordering ordering = Ordering::Weak;
    ptx::Type type;
    std::vector<ptx::Operand> values;
    const ptx::Operand* address = nullptr;
    std::optional<ParameterSlots> slots; ///< Where the address is in a call's parameter.
};

Form takeForm(Decoder& decoder, std::size_t valuesAt, std::size_t addressAt) {
    Form form{takeSpace(decoder),
              takeOrdering(decoder, Ordering::Weak),
              decoder.takeType(),
              {decoder.elements(valuesAt).begin(), decoder.elements(valuesAt).end()},
              &decoder.operand(addressAt)};
    skipCacheHints(decoder);
    if (takeVectorLength(decoder) != form.values.size() || form.type.bits < 8 || !std::has_single_bit(form.type.bits) ||
        form.type.bytes() * form.values.size() > widestAccess)
        Decoder::refuse();
    if (form.type.bits == 128) {
        refuseUnless(form.values.size() == 1);
        const std::array halves = decoder.halves(valuesAt);
        form.values.assign(halves.begin(), halves.end());
        form.type = b64Type;
    }
    if (const auto symbol = decoder.function().lookUp(form.address->name);
        symbol && std::holds_alternative<ParameterSlots>(*symbol))
        form.slots = std::get<ParameterSlots>(*symbol);
    return form;
}

/// A shortcut knows one array of shared memory, and does arithmetic as wide as the address's register.
bool allowsShortcut(const Address& address) {
    if (address.space == ptx::Space::Shared)
        return address.sharedTag.bank == Bank::Constants;
    return address.space != ptx::Space::Local && address.base.isWide;
}

Instruction& emitAccess(Decoder& decoder, const Form& form, Effect effect, std::vector<Operand> values) {
    ProgramBuilder& builder = decoder.function().program();
    const Routines routines = routinesFor(effect, form.type, values.size());
    const Address address = decoder.address(*form.address, form.space);
    Instruction& step = decoder.emit(withEffect(effect, routines.general), std::move(values),
                                     static_cast<std::uint32_t>(form.ordering));
    step.address = address;
    step.elementBytes = static_cast<std::uint8_t>(form.type.bytes());
    step.use = decoder.function().useOf(decoder.text());
    if (effect == Effect::Loads && form.ordering != Ordering::Weak &&
        (address.space == ptx::Space::Global || address.space == ptx::Space::Generic))
        builder.program().listensToBlocks = true;
    const Handler shortcut = builder.handlerOf(address.base.isWide ? routines.forWideBase : routines.forNarrowBase);
    if (shortcut != nullptr && builder.options().isStreamlined && form.ordering == Ordering::Weak &&
        allowsShortcut(address)) {
        step.generalHandler = std::exchange(step.handler, shortcut);
        step.window = builder.program().windowCount++;
    }
    return step;
}

/// The offset of a whole word that lies inside one of the kernel's parameters.
std::optional<std::uint32_t> offsetAmongKernelParameters(Decoder& decoder, const Form& form) {
    const auto symbol = decoder.function().lookUp(form.address->name);
    const auto* const placed = symbol ? std::get_if<Placed>(&*symbol) : nullptr;
    if (placed == nullptr || form.values.size() != 1 || form.type.bits < 32)
        return std::nullopt;
    const std::uint64_t offset = placed->address + form.address->bits - addresses::ofRegion(ParameterRegion);
    for (const KernelParameter& parameter : decoder.function().program().program().parameters) {
        if (offset - parameter.offset < parameter.bytes &&
            offset + form.type.bytes() <= parameter.offset + parameter.bytes)
            return static_cast<std::uint32_t>(offset);
    }
    return std::nullopt;
}

void decodeLoad(Decoder& decoder) {
    const Form form = takeForm(decoder, 0, 1);
    std::vector<Operand> results;
    for (std::size_t index = 0; index < form.values.size(); ++index) {
        if (form.slots)
            emitParameterRead(decoder, *form.slots, form.address->bits + index * form.type.bytes(), form.values[index],
                              form.type);
        else
            results.push_back(decoder.destination(form.values[index], form.type));
    }
    if (form.slots)
        return;
    if (const auto offset = offsetAmongKernelParameters(decoder, form)) {
        const Routine routine = form.type.bits == 64 ? vectorised<loadKernelParameter<std::uint64_t>>
                                                     : vectorised<loadKernelParameter<std::uint32_t>>;
        decoder.emit(computing(routine), std::move(results)).target = *offset;
        return;
    }
    emitAccess(decoder, form, Effect::Loads, std::move(results)).target =
        form.type.kind == ptx::TypeKind::Signed ? 1 : 0;
}

void decodeStore(Decoder& decoder) {
    const Form form = takeForm(decoder, 1, 0);
    std::vector<Operand> values;
    for (std::size_t index = 0; index < form.values.size(); ++index) {
        if (form.slots)
            emitParameterWrite(decoder, *form.slots, form.address->bits + index * form.type.bytes(), form.values[index],
                               form.type);
        else
            values.push_back(decoder.source(form.values[index], form.type));
    }
    if (!form.slots)
        emitAccess(decoder, form, Effect::Stores, std::move(values));
}

} // namespace

Opcodes memoryOpcodes() {
    return {{"ld", Domain::Any, decodeLoad}, {"ldu", Domain::Any, decodeLoad}, {"st", Domain::Any, decodeStore}};
}

} // namespace kp::sim
