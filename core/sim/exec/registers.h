#pragma once

#include "core/sim/exec/instruction.h"
#include "core/sim/exec/lanes.h"

namespace kp::sim {

/// How a register holds a T.
template <typename T>
using Slot =
    std::conditional_t<(sizeof(T) < 4), std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>, T>;

/// One warp's view of each Bank. It owns none.
class Registers {
public:
    Registers() = default;
    explicit Registers(const std::array<std::uint8_t*, 4>& banks) : m_banks(banks) {}

    /// T is an integer, float or double of the operand's width.
    template <typename T>
    const Lanes<Slot<T>>& read(const Operand& operand) const {
        return *reinterpret_cast<const Lanes<Slot<T>>*>(placeOf(operand));
    }

    /// For changing single lanes.
    template <typename T>
    Lanes<Slot<T>>& slots(const Operand& operand) {
        return *reinterpret_cast<Lanes<Slot<T>>*>(placeOf(operand));
    }

    /// Whether a write to these lanes may set all 32.
    static bool takesAllLanes(const Operand& operand, LaneMask lanes) {
        return lanes == allLanes || operand.bank == Bank::Scratch;
    }

    template <typename T>
    void write(const Operand& operand, LaneMask lanes, const Lanes<T>& values) {
        static_assert(sizeof(T) >= 4);
        Lanes<T>& target = slots<T>(operand);
        if (takesAllLanes(operand, lanes)) {
            for (unsigned lane = 0; lane < warpLanes; ++lane)
                target[lane] = values[lane];
            return;
        }
        using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
        Lanes<Bits>& bits = slots<Bits>(operand);
        for (unsigned lane = 0; lane < warpLanes; ++lane) {
            const Bits chosen = Bits{0} - static_cast<Bits>((lanes & laneBits[lane]) != 0);
            bits[lane] = (std::bit_cast<Bits>(values[lane]) & chosen) | (bits[lane] & ~chosen);
        }
    }

    /// The same, for the values that `make(Lanes<T>&)` sets. Where it can, that works on the register itself,
    /// and otherwise on the start of the scratch bank.
    template <typename T, typename Make>
    void fill(const Operand& operand, LaneMask lanes, const Make& make) {
        const bool isDirect = takesAllLanes(operand, lanes);
        Lanes<T>& apart = slots<T>({0, Bank::Scratch});
        make(isDirect ? slots<T>(operand) : apart);
        if (!isDirect) [[unlikely]]
            write(operand, lanes, apart);
    }

    LaneMask predicate(const Operand& operand) const {
        const auto mask = loadRaw<LaneMask>(placeOf(operand));
        return operand.isNegated ? ~mask : mask;
    }

    void setPredicate(const Operand& operand, LaneMask lanes, LaneMask values) {
        std::uint8_t* const target = placeOf(operand);
        storeRaw(target, (loadRaw<LaneMask>(target) & ~lanes) | (values & lanes));
    }

private:
    std::uint8_t* placeOf(const Operand& operand) const {
        return m_banks[static_cast<unsigned>(operand.bank)] + operand.offset;
    }

    std::array<std::uint8_t*, 4> m_banks{};
};

} // namespace kp::sim
