#include "core/base/text.h"
#include "core/predict/sass/warp_state.h"

namespace kp::sass {

namespace {

using Unsigned = std::uint64_t;

constexpr std::uint32_t lowOf(Unsigned value) {
    return static_cast<std::uint32_t>(value);
}

constexpr std::int64_t extended(std::uint32_t value, bool isSigned) {
    return isSigned ? std::int64_t{static_cast<std::int32_t>(value)} : std::int64_t{value};
}

constexpr std::uint32_t lookedUp(std::uint32_t table, std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    std::uint32_t result = 0;
    for (unsigned row = 0; row < 8; ++row)
        result |= ((table >> row & 1U) != 0 ? ~0U : 0) & ((row & 4U) != 0 ? a : ~a) & ((row & 2U) != 0 ? b : ~b) &
                  ((row & 1U) != 0 ? c : ~c);
    return result;
}

class IntegerUnit {
public:
    IntegerUnit(const Instruction& instruction, const Operands& operands, WarpState& warp)
        : m_instruction(instruction), m_operands(operands), m_warp(warp) {}

    bool execute() {
        switch (m_instruction.op) {
        case Op::Mov:
            move();
            break;
        case Op::Sel:
            select();
            break;
        case Op::Iadd:
            add();
            break;
        case Op::Imad:
            multiply();
            break;
        case Op::Lea:
            shiftAndAdd();
            break;
        case Op::Lop3:
            logic();
            break;
        case Op::Plop3:
            predicateLogic();
            break;
        case Op::Shf:
            funnelShift();
            break;
        case Op::Prmt:
            permute();
            break;
        case Op::Isetp:
            compare();
            break;
        case Op::Imnmx:
        case Op::Addmnmx:
            extreme();
            break;
        case Op::Idp:
            dotProduct();
            break;
        case Op::P2r:
        case Op::R2p:
            packPredicates();
            break;
        default:
            return countBits();
        }
        return true;
    }

private:
    bool has(std::string_view modifier) const { return m_instruction.has(modifier); }
    Words word(std::size_t index) const { return m_warp.words(m_operands.source(index)); }
    LaneMask flag(std::size_t index) const { return m_warp.predicate(m_operands.flagIn(index)); }

    template <typename Make>
    void set(const Make& make) {
        m_warp.set(m_operands.target, perLane(make));
    }

    /// With a negation as the complement plus one, so that it carries as in hardware.
    Pairs term(std::size_t index) const {
        const Words values = word(index);
        const bool isNegated = m_operands.source(index).isNegated;
        return perLane([&](unsigned lane) { return isNegated ? Unsigned{~values[lane]} + 1 : Unsigned{values[lane]}; });
    }

    Pairs wideTerm(std::size_t index) const {
        const Pairs values = m_warp.pairs(m_operands.source(index));
        return m_operands.source(index).isNegated ? perLane([&](unsigned lane) { return 0 - values[lane]; }) : values;
    }

    /// Adds the carries that come in, and sets the result and those that go out.
    void finishSum(Pairs sums) {
        for (std::size_t index = 0; index < m_operands.flagsIn.size(); ++index)
            forEachLane(flag(index), [&](unsigned lane) { ++sums[lane]; });
        for (std::size_t index = 0; index < m_operands.flagsOut.size(); ++index) {
            if (m_operands.flagOut(index).index != truePredicate)
                m_warp.setPredicate(m_operands.flagOut(index),
                                    lanesWhere([&](unsigned lane) { return sums[lane] >> 32U > index; }));
        }
        set([&](unsigned lane) { return lowOf(sums[lane]); });
    }

    void move() {
        if (m_instruction.bytes == 8)
            m_warp.set(m_operands.target, m_warp.pairs(m_operands.source(0)));
        else
            m_warp.set(m_operands.target, word(0));
    }

    void select() {
        const LaneMask first = flag(0);
        if (m_instruction.bytes == 8)
            return set([&, a = wideTerm(0), b = wideTerm(1)](unsigned lane) {
                return hasLane(first, lane) ? a[lane] : b[lane];
            });
        // FSEL can change the signs, and SEL has none.
        const auto bits = [&](std::size_t index) {
            return std::bit_cast<Words>(m_warp.floats(m_operands.source(index)));
        };
        set([&, a = bits(0), b = bits(1)](unsigned lane) { return hasLane(first, lane) ? a[lane] : b[lane]; });
    }

    void add() {
        if (m_instruction.bytes == 8)
            return set([a = wideTerm(0), b = wideTerm(1), c = wideTerm(2)](unsigned lane) {
                return a[lane] + b[lane] + c[lane];
            });
        finishSum(
            perLane([a = term(0), b = term(1), c = term(2)](unsigned lane) { return a[lane] + b[lane] + c[lane]; }));
    }

    void multiply() {
        const Words a = word(0);
        const Words b = word(1);
        const bool isHigh = has(".HI.");
        if (!isHigh && !has(".WIDE.")) {
            const std::uint32_t sign = m_operands.source(0).isNegated != m_operands.source(1).isNegated ? ~0U : 1;
            return finishSum(
                perLane([&, c = term(2)](unsigned lane) { return Unsigned{a[lane] * b[lane] * sign} + c[lane]; }));
        }
        const bool isSigned = !has(".U32.");
        const LaneMask carries = flag(0);
        const Pairs c = wideTerm(2);
        const Pairs sums = perLane([&](unsigned lane) {
            return static_cast<Unsigned>(extended(a[lane], isSigned)) *
                       static_cast<Unsigned>(extended(b[lane], isSigned)) +
                   c[lane] + (carries >> lane & 1U);
        });
        if (!m_operands.flagsOut.empty())
            m_warp.setPredicate(m_operands.flagOut(0), lanesWhere([&](unsigned lane) { return sums[lane] < c[lane]; }));
        if (isHigh)
            set([&](unsigned lane) { return lowOf(sums[lane] >> 32U); });
        else
            m_warp.set(m_operands.target, sums);
    }

    void shiftAndAdd() {
        const unsigned shift = static_cast<unsigned>(m_operands.sources.back().value) % 32;
        const bool isHigh = has(".HI.");
        const bool isNegated = m_operands.source(0).isNegated;
        const Words a = word(0);
        Words upper = m_operands.sources.size() > 3 ? word(2) : Words();
        if (has(".SX32."))
            upper = perLane([&](unsigned lane) { return lowOf(static_cast<Unsigned>(extended(a[lane], true) >> 32)); });
        else if (m_operands.source(0).isInverted)
            upper = perLane([&](unsigned lane) { return ~upper[lane]; });
        finishSum(perLane([&, b = term(1)](unsigned lane) {
            const Unsigned shifted = (Unsigned{upper[lane]} << 32U | a[lane]) << shift;
            const std::uint32_t part = lowOf(isHigh ? shifted >> 32U : shifted);
            return (isNegated ? Unsigned{~part} + 1 : part) + b[lane];
        }));
    }

    void logic() {
        const auto table = static_cast<std::uint32_t>(m_operands.source(3).value);
        const Words results = perLane([&, a = word(0), b = word(1), c = word(2)](unsigned lane) {
            return lookedUp(table, a[lane], b[lane], c[lane]);
        });
        if (!m_operands.flagsOut.empty()) {
            const LaneMask nonZero = lanesWhere([&](unsigned lane) { return results[lane] != 0; });
            m_warp.setPredicate(m_operands.flagOut(0), has(".PAND.") ? nonZero & flag(0) : nonZero | flag(0));
        }
        m_warp.set(m_operands.target, results);
    }

    /// It can also take the signs of registers.
    void predicateLogic() {
        const std::span<const Operand> all = m_instruction.operands;
        const auto input = [&](std::size_t index) {
            const Operand& operand = Operands::at(all, index);
            return operand.kind == Operand::Kind::Predicate
                       ? m_warp.predicate(operand)
                       : lanesWhere(
                             [values = m_warp.words(operand)](unsigned lane) { return values[lane] >> 31U != 0; });
        };
        const std::array inputs{input(2), input(3), input(4)};
        for (const std::size_t index : {0, 1})
            m_warp.setPredicate(m_operands.flagOut(index),
                                lookedUp(static_cast<std::uint32_t>(Operands::at(all, 5 + index).value), inputs[0],
                                         inputs[1], inputs[2]));
    }

    void funnelShift() {
        const unsigned width = m_instruction.bytes == 8 ? 64 : 32;
        const bool isLeft = has(".L.");
        const bool isSigned = has(".S32.") || has(".S64.");
        const bool isHigh = has(".HI.");
        const bool wraps = has(".W.");
        set([&, low = word(0), counts = word(1), high = word(2)](unsigned lane) {
            const unsigned count = wraps ? counts[lane] % width : std::min(counts[lane], width);
            const Unsigned whole = Unsigned{high[lane]} << 32U | low[lane];
            Unsigned shifted = static_cast<Unsigned>(static_cast<std::int64_t>(whole) >> std::min(count, 63U));
            if (isLeft || !isSigned)
                shifted = count > 63 ? 0 : (isLeft ? whole << count : whole >> count);
            return lowOf(isHigh ? shifted >> 32U : shifted);
        });
    }

    void permute() {
        set([low = word(0), selectors = word(1), high = word(2)](unsigned lane) {
            std::uint32_t result = 0;
            for (unsigned place = 0; place < 4; ++place) {
                const unsigned selector = selectors[lane] >> (4 * place);
                const std::uint32_t byte =
                    lowOf((Unsigned{high[lane]} << 32U | low[lane]) >> (8 * (selector % 8))) & 0xffU;
                result |= ((selector & 8U) != 0 ? (byte >> 7U) * 0xffU : byte) << (8 * place);
            }
            return result;
        });
    }

    /// Shifted so that their order as unsigned numbers is the one that the instruction means.
    Pairs ordered(std::size_t index) const {
        const bool isSigned = !has(".U32.") && !has(".U64.");
        const Unsigned bias = isSigned ? Unsigned{1} << 63U : 0;
        if (m_instruction.bytes == 8)
            return perLane([&, values = wideTerm(index)](unsigned lane) { return values[lane] ^ bias; });
        return perLane([&, values = term(index)](unsigned lane) { return values[lane] << 32U ^ bias; });
    }

    void compare() {
        const Pairs a = ordered(0);
        const Pairs b = ordered(1);
        const LaneMask less = lanesWhere([&](unsigned lane) { return a[lane] < b[lane]; });
        const LaneMask equal = lanesWhere([&](unsigned lane) { return a[lane] == b[lane]; });
        LaneMask outcome = (has(".LT.") || has(".LE.") || has(".NE.") ? less : 0) |
                           (has(".GT.") || has(".GE.") || has(".NE.") ? ~less & ~equal : 0);
        // These are the upper halves, and where they are equal the lower ones have decided.
        if (has(".EX."))
            outcome |= equal & flag(1);
        else if (has(".LE.") || has(".GE.") || has(".EQ."))
            outcome |= equal;
        setComparison(m_instruction, m_operands, m_warp, outcome);
    }

    void extreme() {
        const bool isSigned = !has(".U32.") && !has(".U64.");
        const bool clamps = has(".RELU.");
        const LaneMask wantsLeast = flag(0);
        const Unsigned bias = isSigned ? Unsigned{1} << 63U : 0;
        Pairs best = ordered(0);
        std::size_t next = 1;
        if (m_instruction.op == Op::Addmnmx)
            best = perLane([&, b = term(next++)](unsigned lane) { return best[lane] + (b[lane] << 32U); });
        for (; next < m_operands.sources.size(); ++next)
            best = perLane([&, other = ordered(next)](unsigned lane) {
                return hasLane(wantsLeast, lane) ? std::min(best[lane], other[lane])
                                                 : std::max(best[lane], other[lane]);
            });
        const Pairs results =
            perLane([&](unsigned lane) { return (clamps ? std::max(best[lane], bias) : best[lane]) ^ bias; });
        if (m_instruction.bytes == 8)
            m_warp.set(m_operands.target, results);
        else
            set([&](unsigned lane) { return lowOf(results[lane] >> 32U); });
    }

    void dotProduct() {
        const bool isFirstSigned = has(".4A.S8.");
        const bool isSecondSigned = m_instruction.opcode.ends_with(".S8.");
        set([&, a = word(0), b = word(1), sums = word(2)](unsigned lane) {
            const auto byteOf = [](std::uint32_t value, unsigned place, bool isSigned) {
                const std::uint32_t byte = value >> (8 * place) & 0xffU;
                return isSigned && byte > 127 ? byte - 256 : byte;
            };
            std::uint32_t sum = sums[lane];
            for (unsigned place = 0; place < 4; ++place)
                sum += byteOf(a[lane], place, isFirstSigned) * byteOf(b[lane], place, isSecondSigned);
            return sum;
        });
    }

    /// P2R and R2P, whose first source stands for all the predicates.
    void packPredicates() {
        const bool unpacks = m_instruction.op == Op::R2p;
        const std::string& suffix = unpacks ? m_operands.source(1).text : m_instruction.opcode;
        const std::size_t at = suffix.find(".B");
        const unsigned shift = at == std::string::npos ? 0 : 8U * (static_cast<unsigned>(suffix[at + 2] - '0') % 4);
        const auto mask = static_cast<std::uint32_t>(m_operands.sources.size() > 2 ? m_operands.source(2).value : 0xff);
        Words bits = word(1);
        forEachLane(mask & 0x7fU, [&](unsigned number) {
            const Operand predicate{
                .kind = Operand::Kind::Predicate,
                .index = static_cast<std::uint16_t>(number + (m_instruction.isUniform ? firstUniformPredicate : 0))};
            const std::uint32_t bit = 1U << (number + shift);
            if (unpacks)
                m_warp.setPredicate(predicate, lanesWhere([&](unsigned lane) { return (bits[lane] & bit) != 0; }));
            else
                bits = perLane([&](unsigned lane) {
                    return hasLane(m_warp.predicate(predicate), lane) ? bits[lane] | bit : bits[lane] & ~bit;
                });
        });
        m_warp.set(m_operands.target, bits);
    }

    bool countBits() {
        const Op op = m_instruction.op;
        if (op < Op::Iabs || op > Op::Bmsk)
            return false;
        const bool isSigned = !has(".U32.");
        const bool countsFromTop = has(".SH.");
        set([&, a = word(0), b = word(1)](unsigned lane) -> std::uint32_t {
            const std::uint32_t value = a[lane];
            const bool isNegative = value >> 31U != 0;
            const std::uint32_t mask = b[lane] > 31 ? ~0U : (1U << b[lane]) - 1;
            std::uint32_t reversed = 0;
            switch (op) {
            case Op::Iabs:
                return isNegative ? 0 - value : value;
            case Op::Popc:
                return static_cast<std::uint32_t>(std::popcount(value));
            case Op::Flo: {
                const auto zeros =
                    static_cast<std::uint32_t>(std::countl_zero(isSigned && isNegative ? ~value : value));
                return countsFromTop && zeros < 32 ? zeros : 31 - zeros;
            }
            case Op::Brev:
                forEachLane(value, [&](unsigned bit) { reversed |= 1U << (31 - bit); });
                return reversed;
            case Op::Sgxt:
                return isSigned && (value & (mask ^ mask >> 1U)) != 0 ? value | ~mask : value & mask;
            default:
                return value > 31 ? 0 : mask << value;
            }
        });
        return true;
    }

    const Instruction& m_instruction;
    const Operands& m_operands;
    WarpState& m_warp;
};

} // namespace

bool executeInteger(const Instruction& instruction, const Operands& operands, WarpState& warp) {
    return IntegerUnit(instruction, operands, warp).execute();
}

} // namespace kp::sass
