#include "core/sim/instructions/atomic.h"

#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/families.h"
#include "core/sim/instructions/qualifiers.h"
#include "core/sim/numerics/halves.h"

namespace kp::sim {
namespace {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// What an operation works out the new value from.
template <typename T>
struct Inputs {
    T old;
    T b;
    T c;
    bool keepsSubnormals;
};

// clang-format off
template <typename T> T add(Inputs<T> in) { return in.old + in.b; }
template <typename T> T bitAnd(Inputs<T> in) { return in.old & in.b; }
template <typename T> T bitOr(Inputs<T> in) { return in.old | in.b; }
template <typename T> T bitXor(Inputs<T> in) { return in.old ^ in.b; }
template <typename T> T exchange(Inputs<T> in) { return in.b; }
template <typename T> T compareAndSwap(Inputs<T> in) { return in.old == in.b ? in.c : in.old; }
template <typename T> T minimum(Inputs<T> in) { return std::min(in.old, in.b); }
template <typename T> T maximum(Inputs<T> in) { return std::max(in.old, in.b); }
U32 increment(Inputs<U32> in) { return in.old >= in.b ? 0 : in.old + 1; }
U32 decrement(Inputs<U32> in) { return in.old == 0 || in.old > in.b ? in.b : in.old - 1; }
// clang-format on

/// The adder in global memory flushes subnormal numbers, and that in shared memory does not.
U32 addFloat(Inputs<U32> in) {
    const auto old = std::bit_cast<float>(in.old);
    const auto addend = std::bit_cast<float>(in.b);
    return std::bit_cast<U32>(withGpuNan(in.keepsSubnormals ? old + addend : flushed(flushed(old) + flushed(addend))));
}

U64 addDouble(Inputs<U64> in) {
    const auto old = std::bit_cast<double>(in.old);
    const auto addend = std::bit_cast<double>(in.b);
    return std::bit_cast<U64>(withGpuNan(old + addend, old, addend));
}

template <typename Format, typename T>
T addHalves(Inputs<T> in) {
    U32 sums = 0;
    for (unsigned shift = 0; shift < 8 * sizeof(T); shift += 16)
        sums |= Format::narrow(fusedRoundedToOdd(Format::widen(in.old >> shift), 1, Format::widen(in.b >> shift)))
                << shift;
    return static_cast<T>(sums);
}

/// A NaN loses to a number.
template <typename Format, typename T, bool IsMaximum>
T extremeOfHalves(Inputs<T> in) {
    U32 results = 0;
    for (unsigned shift = 0; shift < 8 * sizeof(T); shift += 16) {
        const float old = Format::widen(in.old >> shift);
        const float other = Format::widen(in.b >> shift);
        const bool isLess = other < old || (other == old && std::signbit(other));
        results |= Format::narrow(std::isnan(old) || (!std::isnan(other) && isLess != IsMaximum) ? other : old)
                   << shift;
    }
    return static_cast<T>(results);
}

enum Traits : U32 { ResultIsRead = 1, Compares = 2, ZeroChangesNothing = 4 };

/// Operands: the result, b, c. The step's `mode` is its Ordering, and its `target` has the Traits.
template <typename T, T (*Operation)(Inputs<T>)>
void update(Warp& warp, const Instruction& step) {
    const Transfer transfer{step.address.space, warp.active, sizeof(T), static_cast<Ordering>(step.mode)};
    const Lanes<U64> addresses = addressesOf(warp, step);
    const Lanes<Slot<T>>& b = warp.registers.read<T>(step.operands[1]);
    const Lanes<Slot<T>>& c = warp.registers.read<T>(step.operands[2]);
    Lanes<Slot<T>> results{};
    forEachRegion(warp, step, AccessKind::Atomic, transfer, addresses, [&](Access& access) {
        const unsigned first = firstLane(access.lanes);
        access.isUpdate = (step.target & Compares) == 0 && ((step.target & ZeroChangesNothing) == 0 || b[first] != 0);
        warp.block->announceAccess(warp, step, access);
        beforeStrongWrite(warp, access);
        LaneMask swapped = 0;
        const bool isShared = access.region.space == ptx::Space::Shared;
        // The host's own threads may be at work on attached memory.
        const bool isExclusive = isShared || (warp.block->launch().hasOneThread && access.region.hostAddress == 0);
        forEachLane(access.lanes, [&](unsigned lane) {
            const std::atomic_ref<T> place(*reinterpret_cast<T*>(access.region.data + access.offsets[lane]));
            Inputs<T> in{place.load(std::memory_order_relaxed), static_cast<T>(b[lane]), static_cast<T>(c[lane]),
                         isShared};
            if (isExclusive) {
                place.store(Operation(in), std::memory_order_relaxed);
            } else {
                while (!place.compare_exchange_weak(in.old, Operation(in))) {
                }
            }
            results[lane] = in.old;
            swapped |= (step.target & Compares) != 0 && in.old == in.b && in.b != in.c ? laneBit(lane) : 0;
        });
        if ((step.target & ResultIsRead) != 0)
            afterStrongRead(warp, step, access, addresses[first] ^ std::rotl(static_cast<U64>(results[first]), 29),
                            swapped);
    });
    warp.registers.write(step.operands[0], warp.active, results);
}

template <typename T, T (*Operation)(Inputs<T>)>
void reduceElement(std::uint8_t* target, const std::uint8_t* value, bool keepsSubnormals) {
    const std::atomic_ref<T> place(*reinterpret_cast<T*>(target));
    Inputs<T> in{place.load(std::memory_order_relaxed), loadRaw<T>(value), 0, keepsSubnormals};
    while (!place.compare_exchange_weak(in.old, Operation(in))) {
    }
}

/// An operation on one type, for a thread and for a bulk copy.
struct Updater {
    Handler handler = nullptr;
    Reducer reducer;
};

template <typename T, T (*Operation)(Inputs<T>)>
constexpr Updater updater{update<T, Operation>, {reduceElement<T, Operation>, sizeof(T)}};

template <typename T>
Updater integerUpdater(AtomicOperation operation, bool isSigned) {
    using Signed = std::make_signed_t<T>;
    const std::array all{updater<T, add>,
                         updater<T, bitAnd>,
                         updater<T, bitOr>,
                         updater<T, bitXor>,
                         updater<T, exchange>,
                         updater<T, compareAndSwap>,
                         isSigned ? updater<Signed, minimum> : updater<T, minimum>,
                         isSigned ? updater<Signed, maximum> : updater<T, maximum>};
    return all.at(static_cast<std::size_t>(operation));
}

template <typename Format, typename T>
Updater halfUpdater(AtomicOperation operation) {
    if (operation == AtomicOperation::Minimum)
        return updater<T, extremeOfHalves<Format, T, false>>;
    if (operation == AtomicOperation::Maximum)
        return updater<T, extremeOfHalves<Format, T, true>>;
    return operation == AtomicOperation::Add ? updater<T, addHalves<Format, T>> : Updater();
}

Updater floatUpdater(AtomicOperation operation, ptx::Type type) {
    const bool isBrain = type.kind == ptx::TypeKind::BFloat;
    if (type.bits == 16)
        return isBrain ? halfUpdater<BFloat, U16>(operation) : halfUpdater<Half, U16>(operation);
    if (type.bits == 32 && type.packed == 2)
        return isBrain ? halfUpdater<BFloat, U32>(operation) : halfUpdater<Half, U32>(operation);
    if (type.packed != 1 || operation != AtomicOperation::Add)
        return {};
    return type.bits == 32 ? updater<U32, addFloat> : updater<U64, addDouble>;
}

Updater updaterFor(AtomicOperation operation, ptx::Type type) {
    using enum AtomicOperation;
    const bool isSigned = type.kind == ptx::TypeKind::Signed;
    if (type.isFloating())
        return floatUpdater(operation, type);
    if (type.isInteger() && type.bits == 16 && operation == CompareAndSwap)
        return updater<U16, compareAndSwap>;
    if (type.isInteger() && type.bits == 32 && operation >= Increment)
        return operation == Increment ? updater<U32, increment> : updater<U32, decrement>;
    if (!type.isInteger() || operation >= Increment || (type.bits != 32 && type.bits != 64))
        return {};
    return type.bits == 32 ? integerUpdater<U32>(operation, isSigned) : integerUpdater<U64>(operation, isSigned);
}

/// Exchanges 128 bits, if they equal b where it compares. Operands: the halves of the result, of b, and of the new
/// value.
void exchangeWide(Warp& warp, const Instruction& step) {
    using Halves = std::array<U64, 2>;
    static std::mutex oneAtATime;
    const auto halvesAt = [&](std::size_t first, unsigned lane) {
        return Halves{warp.registers.read<U64>(step.operands[first])[lane],
                      warp.registers.read<U64>(step.operands[first + 1])[lane]};
    };
    const bool compares = (step.target & Compares) != 0;
    const Transfer transfer{step.address.space, warp.active, sizeof(Halves), static_cast<Ordering>(step.mode)};
    std::array<Lanes<U64>, 2> results{};
    forEachRegion(warp, step, AccessKind::Atomic, transfer, addressesOf(warp, step), [&](Access& access) {
        access.isUpdate = !compares;
        warp.block->announceAccess(warp, step, access);
        beforeStrongWrite(warp, access);
        LaneMask swapped = 0;
        forEachLane(access.lanes, [&](unsigned lane) {
            const std::scoped_lock lock(oneAtATime);
            std::uint8_t* const place = access.region.data + access.offsets[lane];
            const auto old = loadRaw<Halves>(place);
            if (!compares || old == halvesAt(2, lane))
                storeRaw(place, halvesAt(4, lane));
            swapped |= compares && old != loadRaw<Halves>(place) ? laneBit(lane) : 0;
            std::tie(results[0][lane], results[1][lane]) = std::pair(old[0], old[1]);
        });
        const unsigned first = firstLane(access.lanes);
        afterStrongRead(warp, step, access, results[0][first] ^ std::rotl(results[1][first], 29), swapped);
    });
    for (const std::size_t half : {0, 1})
        warp.registers.write(step.operands[half], warp.active, results.at(half));
}

void decodeWideAtomic(Decoder& decoder, AtomicOperation operation, Ordering ordering, const Address& address) {
    const bool compares = operation == AtomicOperation::CompareAndSwap;
    refuseUnless(compares || operation == AtomicOperation::Exchange);
    std::vector<Operand> operands;
    for (const ptx::Operand& half : decoder.halves(0))
        operands.push_back(decoder.destination(half, b64Type));
    for (const std::size_t index : {2, compares ? 3 : 2}) {
        for (const ptx::Operand& half : decoder.halves(index))
            operands.push_back(decoder.source(half, b64Type));
    }
    decoder.function().program().program().listensToBlocks = true;
    Instruction& step = decoder.emit(plain(exchangeWide), std::move(operands), static_cast<U32>(ordering));
    step.address = address;
    step.target = compares ? U32{Compares} : 0;
}

/// A vector is updated element by element, as PTX allows.
void decodeAtomic(Decoder& decoder) {
    const bool hasResult = decoder.text().opcode == "atom";
    const std::size_t addressAt = hasResult ? 1 : 0;
    const AtomicOperation operation = takeAtomicOperation(decoder);
    const ptx::Type type = decoder.takeType();
    const Ordering ordering = takeOrdering(decoder, Ordering::Strong);
    Address address = decoder.address(decoder.operand(addressAt), takeSpace(decoder));
    const std::span<const ptx::Operand> values = decoder.elements(addressAt + 1);
    decoder.accept("noftz");
    skipCacheHints(decoder);
    if (type.bits == 128)
        return decodeWideAtomic(decoder, operation, ordering, address);
    const Handler handler = updaterFor(operation, type).handler;
    refuseUnless(handler != nullptr);
    if (takeVectorLength(decoder) != values.size() || (hasResult && decoder.elements(0).size() != values.size()))
        Decoder::refuse();

    const bool isRead = hasResult && decoder.function().isAtomicResultRead(decoder.operand(0).name);
    if (isRead && address.space != ptx::Space::Shared)
        decoder.function().program().program().listensToBlocks = true;
    for (std::size_t index = 0; index < values.size(); ++index) {
        const Operand b = decoder.source(values[index], type);
        const Operand c =
            operation == AtomicOperation::CompareAndSwap ? decoder.source(decoder.operand(addressAt + 2), type) : b;
        const Operand result =
            hasResult ? decoder.destination(decoder.elements(0)[index], type) : decoder.temporary(type);
        Instruction& step = decoder.emit(plain(handler), {result, b, c}, static_cast<U32>(ordering));
        step.address = address;
        step.target =
            (isRead ? U32{ResultIsRead} : 0) | (operation == AtomicOperation::CompareAndSwap ? U32{Compares} : 0) |
            (operation == AtomicOperation::Add || operation == AtomicOperation::Or ? U32{ZeroChangesNothing} : 0);
        step.elementBytes = static_cast<std::uint8_t>(type.bytes());
        step.use.usedElements = operation != AtomicOperation::Exchange || isRead ? 1 : 0;
        address.displacement = static_cast<std::int64_t>(static_cast<U64>(address.displacement) + type.bytes());
    }
}

} // namespace

AtomicOperation takeAtomicOperation(Decoder& decoder) {
    return static_cast<AtomicOperation>(
        decoder.takeOneOf({"add", "and", "or", "xor", "exch", "cas", "min", "max", "inc", "dec"}));
}

Reducer reducerFor(AtomicOperation operation, ptx::Type type) {
    return updaterFor(operation, type).reducer;
}

Opcodes atomicOpcodes() {
    return {{"atom", Domain::Any, decodeAtomic}, {"red", Domain::Any, decodeAtomic}};
}

} // namespace kp::sim
