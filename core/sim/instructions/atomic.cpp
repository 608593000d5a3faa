#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/opcodes.h"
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
    bool isShared;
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
    return std::bit_cast<U32>(withGpuNan(in.isShared ? old + addend : flushed(flushed(old) + flushed(addend))));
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

enum class Name { Add, And, Or, Xor, Exchange, CompareAndSwap, Minimum, Maximum, Increment, Decrement };

template <typename T>
Handler integerHandler(Name name, bool isSigned) {
    using Signed = std::make_signed_t<T>;
    const std::array<Handler, 8> handlers{update<T, add>,
                                          update<T, bitAnd>,
                                          update<T, bitOr>,
                                          update<T, bitXor>,
                                          update<T, exchange>,
                                          update<T, compareAndSwap>,
                                          isSigned ? update<Signed, minimum> : update<T, minimum>,
                                          isSigned ? update<Signed, maximum> : update<T, maximum>};
    return handlers.at(static_cast<std::size_t>(name));
}

Handler floatingAddition(ptx::Type type) {
    const bool isBrain = type.kind == ptx::TypeKind::BFloat;
    if (type.bits == 16)
        return isBrain ? update<U16, addHalves<BFloat, U16>> : update<U16, addHalves<Half, U16>>;
    if (type.bits == 32 && type.packed == 2)
        return isBrain ? update<U32, addHalves<BFloat, U32>> : update<U32, addHalves<Half, U32>>;
    if (type.packed != 1)
        Decoder::refuse();
    return type.bits == 32 ? update<U32, addFloat> : update<U64, addDouble>;
}

Handler handlerFor(Name name, ptx::Type type) {
    const bool isSigned = type.kind == ptx::TypeKind::Signed;
    if (type.isFloating() && name == Name::Add)
        return floatingAddition(type);
    if (type.isInteger() && type.bits == 16 && name == Name::CompareAndSwap)
        return update<U16, compareAndSwap>;
    if (type.isInteger() && type.bits == 32 && name >= Name::Increment)
        return name == Name::Increment ? update<U32, increment> : update<U32, decrement>;
    if (!type.isInteger() || name >= Name::Increment || (type.bits != 32 && type.bits != 64))
        Decoder::refuse();
    return type.bits == 32 ? integerHandler<U32>(name, isSigned) : integerHandler<U64>(name, isSigned);
}

/// A vector is updated element by element, as PTX allows.
void decodeAtomic(Decoder& decoder) {
    const bool hasResult = decoder.text().opcode == "atom";
    const std::size_t addressAt = hasResult ? 1 : 0;
    const auto name =
        static_cast<Name>(decoder.takeOneOf({"add", "and", "or", "xor", "exch", "cas", "min", "max", "inc", "dec"}));
    const ptx::Type type = decoder.takeType();
    const Handler handler = handlerFor(name, type);
    const Ordering ordering = takeOrdering(decoder, Ordering::Strong);
    Address address = decoder.address(decoder.operand(addressAt), takeSpace(decoder));
    const std::span<const ptx::Operand> values = decoder.elements(addressAt + 1);
    decoder.accept("noftz");
    skipCacheHints(decoder);
    if (takeVectorLength(decoder) != values.size() || (hasResult && decoder.elements(0).size() != values.size()))
        Decoder::refuse();

    const bool isRead = hasResult && decoder.function().isAtomicResultRead(decoder.operand(0).name);
    if (isRead && address.space != ptx::Space::Shared)
        decoder.function().program().program().listensToBlocks = true;
    for (std::size_t index = 0; index < values.size(); ++index) {
        const Operand b = decoder.source(values[index], type);
        const Operand c = name == Name::CompareAndSwap ? decoder.source(decoder.operand(addressAt + 2), type) : b;
        const Operand result =
            hasResult ? decoder.destination(decoder.elements(0)[index], type) : decoder.temporary(type);
        Instruction& step = decoder.emit(plain(handler), {result, b, c}, static_cast<U32>(ordering));
        step.address = address;
        step.target = (isRead ? U32{ResultIsRead} : 0) | (name == Name::CompareAndSwap ? U32{Compares} : 0) |
                      (name == Name::Add || name == Name::Or ? U32{ZeroChangesNothing} : 0);
        step.elementBytes = static_cast<std::uint8_t>(type.bytes());
        step.use.usedElements = name != Name::Exchange || isRead ? 1 : 0;
        address.displacement = static_cast<std::int64_t>(static_cast<U64>(address.displacement) + type.bytes());
    }
}

} // namespace

Opcodes atomicOpcodes() {
    return {{"atom", Domain::Any, decodeAtomic}, {"red", Domain::Any, decodeAtomic}};
}

} // namespace kp::sim
