#pragma once

#include "core/sim/exec/placement.h"

/// Plain loads and stores whose lanes all stay inside the region that the same step reached last time, its window.
/// `Base` is the type of the address's register.
namespace kp::sim {

/// Makes the region that the first active lane reaches the step's window. The general path must follow.
void moveWindow(Warp& warp, const Instruction& step);

/// A warp is looked at in rows of this many lanes, since the rows of a two-dimensional block lie apart in memory.
inline constexpr unsigned rowLanes = 8;
inline constexpr unsigned warpRows = warpLanes / rowLanes;
using RowOffsets = std::array<std::uint64_t, warpRows>;

/// The number of the access at this offset. It is huge for an offset that is misaligned.
template <unsigned Bytes, typename Base>
Base accessNumber(Base offset) {
    constexpr unsigned shift = std::countr_zero(Bytes);
    return offset >> shift | offset << ((8 * sizeof(Base) - shift) % (8 * sizeof(Base)));
}

/// Whether the addresses within each row are `Stride` apart, and those of all 32 lanes are good.
template <unsigned Bytes, unsigned Stride, typename Base>
bool findRows(const RecentWindow& window, const Lanes<Base>& base, RowOffsets& offsets) {
    using Vector [[gnu::vector_size(32)]] = Base;
    using Words [[gnu::vector_size(32)]] = std::uint64_t;
    constexpr unsigned vectorLanes = sizeof(Vector) / sizeof(Base);
    static constexpr auto steps = [] {
        std::array<Base, rowLanes> all{};
        for (unsigned lane = 0; lane < rowLanes; ++lane)
            all[lane] = lane * Stride;
        return all;
    }();

    Vector strays{};
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < warpLanes; lane += vectorLanes) {
        Vector actual;
        Vector expected;
        std::memcpy(&actual, &base[lane], sizeof actual);
        std::memcpy(&expected, &steps[lane % rowLanes], sizeof expected);
        strays |= actual ^ (expected + base[lane - lane % rowLanes]);
    }
    auto words = reinterpret_cast<Words>(strays);
    words |= __builtin_shufflevector(words, words, 2, 3, 0, 1);
    if ((words[0] | words[1]) != 0)
        return false;
    const std::uint64_t rowStarts =
        window.accesses - std::min<std::uint64_t>(window.accesses, Stride == 0 ? 0 : rowLanes - 1);
#pragma GCC unroll 4
    for (unsigned row = 0; row < warpRows; ++row) {
        const Base offset = base[row * rowLanes] + static_cast<Base>(window.bias);
        if (accessNumber<Bytes>(offset) >= rowStarts)
            return false;
        offsets[row] = offset;
    }
    return true;
}

/// Whether the step has a window, in which the addresses of the active lanes are good.
template <unsigned Bytes>
bool findLanes(Warp& warp, const Instruction& step, Lanes<std::uint64_t>& offsets) {
    if (step.generalHandler == nullptr)
        return false;
    const RecentWindow& window = warp.windows[step.window];
    const auto findStrays = [&]<typename Base>(const Lanes<Base>& base) {
        const auto bias = static_cast<Base>(window.bias);
        const auto accesses = static_cast<Base>(window.accesses);
        Lanes<std::uint32_t> isStray;
        for (unsigned lane = 0; lane < warpLanes; ++lane)
            isStray[lane] = accessNumber<Bytes, Base>(base[lane] + bias) >= accesses;
        for (unsigned lane = 0; lane < warpLanes; ++lane)
            offsets[lane] = static_cast<Base>(base[lane] + bias);
        return lanesWhere([&](unsigned lane) { return isStray[lane]; });
    };
    const Operand& base = step.address.base;
    if (window.region != nullptr &&
        (warp.active & (base.isWide ? findStrays(warp.registers.read<std::uint64_t>(base))
                                    : findStrays(warp.registers.read<std::uint32_t>(base)))) == 0)
        return true;
    moveWindow(warp, step);
    return false;
}

/// `rowAt(row)` gives the bytes of its first lane, and those of each next lane are `Stride` further on.
template <typename Element, unsigned Count, unsigned Stride, typename RowAt>
void unpackRows(Warp& warp, const Instruction& step, const RowAt& rowAt) {
#pragma GCC unroll 4
    for (unsigned element = 0; element < Count; ++element) {
        warp.registers.fill<Slot<Element>>(step.operands[element], warp.active, [&](Lanes<Slot<Element>>& values) {
#pragma GCC unroll 4
            for (unsigned row = 0; row < warpRows; ++row) {
                const std::uint8_t* const bytes = rowAt(row) + element * sizeof(Element);
                std::array<Slot<Element>, rowLanes> part;
                for (unsigned lane = 0; lane < rowLanes; ++lane)
                    part[lane] = loadRaw<Element>(bytes + lane * Stride); // NOLINT(bugprone-signed-char-misuse)
                std::memcpy(&values[row * rowLanes], &part, sizeof part);
            }
        });
    }
}

/// The reverse, for all lanes.
template <typename Element, unsigned Count, typename RowAt>
void packRows(const Warp& warp, const Instruction& step, const RowAt& rowAt) {
    std::array<const Slot<Element>*, Count> sources;
    for (unsigned element = 0; element < Count; ++element)
        sources[element] = warp.registers.read<Element>(step.operands[element]).data();
#pragma GCC unroll 4
    for (unsigned row = 0; row < warpRows; ++row) {
        std::array<Element, rowLanes * Count> part;
        for (unsigned lane = 0; lane < rowLanes; ++lane) {
            for (unsigned element = 0; element < Count; ++element)
                part[lane * Count + element] = static_cast<Element>(sources[element][row * rowLanes + lane]);
        }
        std::memcpy(rowAt(row), &part, sizeof part);
    }
}

/// The two handlers for rows that nobody watches. They leave all else to the step's general handler.
template <typename Element, unsigned Count, typename Base>
void loadRows(Warp& warp, const Instruction& step) {
    constexpr unsigned bytes = sizeof(Element) * Count;
    const RecentWindow& window = warp.windows[step.window];
    const Lanes<Base>& base = warp.registers.read<Base>(step.address.base);
    const Base stride = base[1] - base[0];
    RowOffsets rows;
    const auto rowAt = [&rows, data = window.data](unsigned row) { return data + rows[row]; };
    if (stride == bytes && !window.isWatched && findRows<bytes, bytes>(window, base, rows))
        unpackRows<Element, Count, bytes>(warp, step, rowAt);
    else if (stride == 0 && !window.isWatched && findRows<bytes, 0>(window, base, rows))
        unpackRows<Element, Count, 0>(warp, step, rowAt);
    else
        step.generalHandler(warp, step);
}

template <typename Element, unsigned Count, typename Base>
void storeRows(Warp& warp, const Instruction& step) {
    constexpr unsigned bytes = sizeof(Element) * Count;
    const RecentWindow& window = warp.windows[step.window];
    RowOffsets rows;
    if (window.isWatched || warp.active != allLanes ||
        !findRows<bytes, bytes>(window, warp.registers.read<Base>(step.address.base), rows))
        return step.generalHandler(warp, step);
    if (window.hostWrites != nullptr)
        window.hostWrites->include({std::min({rows[0], rows[1], rows[2], rows[3]}),
                                    std::max({rows[0], rows[1], rows[2], rows[3]}) + rowLanes * bytes});
    packRows<Element, Count>(warp, step, [&rows, data = window.data](unsigned row) { return data + rows[row]; });
}

#ifdef __x86_64__
/// For the two above. Few such processors lack AVX2, so those are left to the general path, which builds sooner.
template <Handler Body>
inline constexpr Routine shortcut{nullptr, withAvx2<Body>};
#else
template <Handler Body>
inline constexpr Routine shortcut{Body, Body};
#endif

/// These two take any addresses inside the window, and give false, having moved no data, for others.
template <unsigned Bytes>
bool loadThroughWindow(Warp& warp, const Instruction& step, LaneData& data) {
    alignas(32) Lanes<std::uint64_t> offsets;
    if (!findLanes<Bytes>(warp, step, offsets))
        return false;
    const RecentWindow& window = warp.windows[step.window];
    const Access access{*window.region, AccessKind::Load, Ordering::Weak, warp.active, Bytes, offsets};
    gather<Bytes>(access, data.data());
    if (window.isWatched)
        warp.block->announceAccess(warp, step, access);
    return true;
}

template <unsigned Bytes>
bool storeThroughWindow(Warp& warp, const Instruction& step, const LaneData& data) {
    alignas(32) Lanes<std::uint64_t> offsets;
    if (!findLanes<Bytes>(warp, step, offsets))
        return false;
    const RecentWindow& window = warp.windows[step.window];
    const Access access{*window.region, AccessKind::Store, Ordering::Weak, warp.active, Bytes, offsets, &data};
    if (window.hostWrites != nullptr)
        window.hostWrites->include(spanOf(access));
    if (window.isWatched)
        warp.block->announceAccess(warp, step, access);
    scatter<Bytes>(access, data.data());
    return true;
}

} // namespace kp::sim
