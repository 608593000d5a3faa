#include "core/base/text.h"
#include "core/predict/sass/warp_state.h"
#include "core/types/scalar.h"

#include <cmath>
#include <numbers>

namespace kp::sass {

namespace {

double fromNarrow(std::uint32_t bits, Scalar type) {
    const auto narrow = static_cast<std::uint16_t>(bits);
    return loadScalar(type, reinterpret_cast<const std::uint8_t*>(&narrow)).toDouble();
}

std::uint32_t toNarrow(double value, Scalar type) {
    std::uint16_t narrow = 0;
    storeScalar(type, Number::real(value), reinterpret_cast<std::uint8_t*>(&narrow));
    return narrow;
}

/// Values are right to a last bit or so, which is enough for branches and addresses.
class FloatUnit {
public:
    FloatUnit(const Instruction& instruction, const Operands& operands, WarpState& warp)
        : m_instruction(instruction), m_operands(operands), m_warp(warp) {}

    bool execute() {
        switch (m_instruction.op) {
        case Op::Fadd:
            setSingle(perLane([a = single(0), b = single(1)](unsigned lane) { return double{a[lane]} + b[lane]; }));
            break;
        case Op::Fmul:
            setSingle(perLane(
                [a = single(0), b = single(1), by = scale()](unsigned lane) { return by * a[lane] * b[lane]; }));
            break;
        case Op::Ffma:
            setSingle(perLane([a = single(0), b = single(1), c = single(2)](unsigned lane) {
                return double{a[lane]} * b[lane] + c[lane];
            }));
            break;
        case Op::Dadd:
            set([a = wide(0), b = wide(1)](unsigned lane) { return a[lane] + b[lane]; });
            break;
        case Op::Dmul:
            set([a = wide(0), b = wide(1)](unsigned lane) { return a[lane] * b[lane]; });
            break;
        case Op::Dfma:
            set([a = wide(0), b = wide(1), c = wide(2)](unsigned lane) { return std::fma(a[lane], b[lane], c[lane]); });
            break;
        case Op::Fmnmx:
            extreme();
            break;
        case Op::Fsetp:
            setComparison(m_instruction, m_operands, m_warp, compare(single(0), single(1)));
            break;
        case Op::Dsetp:
            setComparison(m_instruction, m_operands, m_warp, compare(wide(0), wide(1)));
            break;
        case Op::Fset:
            setTruth();
            break;
        case Op::Fchk:
            checkDivision();
            break;
        case Op::Mufu:
            specialFunction();
            break;
        case Op::Frnd:
            setAs(has(".F64.") ? ".F64." : "", roundedWhole(any(has(".F64.") ? ".F64." : "")));
            break;
        case Op::F2f:
            setAs(typeAt(0), any(typeAt(1)));
            break;
        case Op::F2i:
            toInteger();
            break;
        case Op::I2f:
            fromInteger();
            break;
        case Op::F2fp:
            pack();
            break;
        case Op::Hadd2:
        case Op::Hmul2:
        case Op::Hfma2:
            halves();
            break;
        default:
            return false;
        }
        return true;
    }

private:
    bool has(std::string_view modifier) const { return m_instruction.has(modifier); }
    Lanes<float> single(std::size_t index) const { return m_warp.floats(m_operands.source(index)); }
    Lanes<double> wide(std::size_t index) const { return m_warp.doubles(m_operands.source(index)); }
    Scalar narrowType() const { return has(".BF16") ? Scalar::BF16 : Scalar::F16; }

    template <typename Make>
    void set(const Make& make) {
        m_warp.set(m_operands.target, perLane(make));
    }

    double scale() const {
        for (const auto& [modifier, factor] : std::initializer_list<std::pair<std::string_view, double>>{
                 {".D2.", 0.5}, {".D4.", 0.25}, {".D8.", 0.125}, {".M2.", 2}, {".M4.", 4}, {".M8.", 8}}) {
            if (has(modifier))
                return factor;
        }
        return 1;
    }

    void setSingle(const Lanes<double>& exact) {
        Lanes<float> values = perLane([&](unsigned lane) { return static_cast<float>(exact[lane]); });
        const bool isUp = has(".RP.");
        const bool isDown = has(".RM.");
        if (isUp || isDown || has(".RZ.")) {
            values = perLane([&](unsigned lane) {
                const float towards = isUp || (!isDown && exact[lane] < 0) ? INFINITY : -INFINITY;
                return (towards > 0 ? values[lane] < exact[lane] : values[lane] > exact[lane])
                           ? std::nextafter(values[lane], towards)
                           : values[lane];
            });
        }
        if (has(".SAT."))
            values = perLane([&](unsigned lane) { return values[lane] > 0 ? std::min(values[lane], 1.0F) : 0; });
        m_warp.set(m_operands.target, values);
    }

    void extreme() {
        const LaneMask wantsLeast = m_warp.predicate(m_operands.flagIn(0));
        Lanes<float> best = single(0);
        for (std::size_t next = 1; next < m_operands.sources.size(); ++next)
            best = perLane([&, other = single(next)](unsigned lane) {
                return hasLane(wantsLeast, lane) ? std::fmin(best[lane], other[lane])
                                                 : std::fmax(best[lane], other[lane]);
            });
        m_warp.set(m_operands.target, best);
    }

    template <typename T>
    LaneMask compare(const Lanes<T>& a, const Lanes<T>& b) const {
        const LaneMask less = lanesWhere([&](unsigned lane) { return a[lane] < b[lane]; });
        const LaneMask greater = lanesWhere([&](unsigned lane) { return a[lane] > b[lane]; });
        const LaneMask equal = lanesWhere([&](unsigned lane) { return a[lane] == b[lane]; });
        const bool isNumbers = has(".NUM.");
        return (has(".LT") || has(".LE") || has(".NE") || has(".MIN.") || isNumbers ? less : 0) |
               (has(".GT") || has(".GE") || has(".NE") || has(".MAX.") || isNumbers ? greater : 0) |
               (has(".LE") || has(".GE") || has(".EQ") || isNumbers ? equal : 0) |
               (has("U.") || has(".NAN.") ? ~(less | greater | equal) : 0);
    }

    void setTruth() {
        const LaneMask own = compare(single(0), single(1));
        const LaneMask other = m_warp.predicate(m_operands.flagIn(0));
        const LaneMask holds = has(".OR.") ? own | other : own & other;
        const std::uint32_t truth = has(".BF.") ? std::bit_cast<std::uint32_t>(1.0F) : ~0U;
        set([&](unsigned lane) { return hasLane(holds, lane) ? truth : 0; });
    }

    /// Whether a division must take its slow path.
    void checkDivision() {
        const auto isUsual = [](float value) { return std::fabs(value) > 1e-30F && std::fabs(value) < 1e30F; };
        m_warp.setPredicate(m_operands.flagOut(0), lanesWhere([&, a = single(0), b = single(1)](unsigned lane) {
                                return !isUsual(a[lane]) || !isUsual(b[lane]) || !isUsual(a[lane] / b[lane]);
                            }));
    }

    void specialFunction() {
        constexpr double turn = 2 * std::numbers::pi;
        if (has("64H.")) { // Of the upper half of a double.
            const bool isRoot = has(".RSQ64H.");
            return set([&, upper = std::bit_cast<Words>(single(0))](unsigned lane) {
                const auto value = std::bit_cast<double>(std::uint64_t{upper[lane]} << 32U);
                return static_cast<std::uint32_t>(
                    std::bit_cast<std::uint64_t>(1 / (isRoot ? std::sqrt(value) : value)) >> 32U);
            });
        }
        using Function = float (*)(float);
        for (const auto& [modifier, function] : std::initializer_list<std::pair<std::string_view, Function>>{
                 {".RCP.", [](float x) { return 1 / x; }},
                 {".RSQ.", [](float x) { return 1 / std::sqrt(x); }},
                 {".SQRT.", [](float x) { return std::sqrt(x); }},
                 {".EX2.", [](float x) { return std::exp2(x); }},
                 {".LG2.", [](float x) { return std::log2(x); }},
                 {".TANH.", [](float x) { return std::tanh(x); }},
                 {".SIN.", [](float x) { return static_cast<float>(std::sin(turn * x)); }},
                 {".COS.", [](float x) { return static_cast<float>(std::cos(turn * x)); }}}) {
            if (has(modifier))
                return set([apply = function, values = single(0)](unsigned lane) { return apply(values[lane]); });
        }
    }

    /// The first or the second of a conversion's floating types, with its dots.
    std::string_view typeAt(std::size_t index) const {
        const std::string_view opcode = m_instruction.opcode;
        for (std::size_t start = opcode.find('.'); start + 1 < opcode.size(); start = opcode.find('.', start + 1)) {
            const std::string_view modifier = opcode.substr(start, opcode.find('.', start + 1) - start + 1);
            if (isAmong(modifier, {".F64.", ".F32.", ".F16.", ".BF16."}) && index-- == 0)
                return modifier;
        }
        return {};
    }

    Lanes<double> any(std::string_view type) const {
        if (type == ".F64.")
            return wide(0);
        const Operand& source = m_operands.source(0);
        if (type.ends_with("16."))
            return perLane([&, bits = m_warp.words(source)](unsigned lane) {
                return fromNarrow(bits[lane] >> (contains(source.text, ".H1") ? 16U : 0U), narrowType());
            });
        return perLane([values = single(0)](unsigned lane) { return double{values[lane]}; });
    }

    void setAs(std::string_view type, const Lanes<double>& values) {
        if (type == ".F64.")
            m_warp.set(m_operands.target, values);
        else if (type.ends_with("16."))
            set([&](unsigned lane) { return toNarrow(values[lane], narrowType()); });
        else
            setSingle(values);
    }

    Lanes<double> roundedWhole(const Lanes<double>& values) const {
        const int way = has(".TRUNC.") ? 0 : (has(".FLOOR.") ? 1 : (has(".CEIL.") ? 2 : 3));
        return perLane([&](unsigned lane) {
            const double x = values[lane];
            return way == 0 ? std::trunc(x)
                            : (way == 1 ? std::floor(x) : (way == 2 ? std::ceil(x) : std::nearbyint(x)));
        });
    }

    bool isUnsigned() const { return has(".U8.") || has(".U16.") || has(".U32.") || has(".U64."); }
    int integerBits() const {
        return has("S64.") || has("U64.") ? 64
                                          : (has("S16.") || has("U16.") ? 16 : (has("S8.") || has("U8.") ? 8 : 32));
    }

    void toInteger() {
        const int bits = integerBits();
        const double end = std::ldexp(1, isUnsigned() ? bits : bits - 1);
        const double least = isUnsigned() ? 0 : -end;
        const std::uint64_t most = UINT64_MAX >> (isUnsigned() ? 64 - bits : 65 - bits);
        const Pairs results = perLane([&, whole = roundedWhole(any(typeAt(0)))](unsigned lane) {
            const double value = std::isnan(whole[lane]) ? 0 : std::max(whole[lane], least);
            return value >= end ? most
                                : (value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                                             : static_cast<std::uint64_t>(value));
        });
        if (bits == 64)
            m_warp.set(m_operands.target, results);
        else
            set([&](unsigned lane) { return static_cast<std::uint32_t>(results[lane]); });
    }

    void fromInteger() {
        const Operand& source = m_operands.source(0);
        const std::size_t part = source.text.find_first_of("123");
        const int bits = integerBits();
        const int skipped =
            part == std::string::npos ? 0 : (source.text[part] - '0') * (contains(source.text, ".H") ? 16 : 8);
        const bool isSigned = !isUnsigned();
        setAs(typeAt(0), perLane([&, values = m_warp.pairs(source)](unsigned lane) {
                  const std::uint64_t top = values[lane] >> skipped << (64 - bits);
                  return isSigned ? static_cast<double>(static_cast<std::int64_t>(top) >> (64 - bits))
                                  : static_cast<double>(top >> (64 - bits));
              }));
    }

    void pack() {
        set([&, upper = single(0), lower = single(1)](unsigned lane) {
            return toNarrow(upper[lane], narrowType()) << 16U | toNarrow(lower[lane], narrowType());
        });
    }

    /// Of one half of a pair, as the operand's suffix picks it.
    Lanes<double> halfOf(const Operand& operand, unsigned half) const {
        if (contains(operand.text, ".F32"))
            return perLane([values = m_warp.floats(operand)](unsigned lane) { return double{values[lane]}; });
        half = contains(operand.text, ".H0_H0") ? 0 : (contains(operand.text, ".H1_H1") ? 1 : half);
        return perLane([&, bits = m_warp.words(operand)](unsigned lane) {
            const double value = fromNarrow(bits[lane] >> (16 * half), narrowType());
            return (operand.isNegated ? -1 : 1) * (operand.isAbsolute ? std::fabs(value) : value);
        });
    }

    void halves() {
        std::vector<const Operand*> sources; // A pair of immediates is written as two.
        for (const Operand& each : m_operands.sources) {
            if (!each.isFloat || sources.empty() || !sources.back()->isFloat)
                sources.push_back(&each);
        }
        sources.resize(3, &m_operands.source(SIZE_MAX));
        const Op op = m_instruction.op;
        if (op == Op::Hfma2 && sources[0]->index == zeroRegister && sources[1]->index == zeroRegister &&
            sources[2]->isFloat)
            return m_warp.set(m_operands.target, m_warp.words(*sources[2])); // That is how ptxas moves any 32 bits.
        const auto resultOf = [&](unsigned half) {
            return perLane([op, a = halfOf(*sources[0], half), b = halfOf(*sources[1], half),
                            c = halfOf(*sources[2], half)](unsigned lane) {
                return op == Op::Hadd2 ? a[lane] + b[lane] : a[lane] * b[lane] + c[lane];
            });
        };
        if (has(".F32."))
            return setSingle(resultOf(0));
        set([&, lower = resultOf(0), upper = resultOf(1)](unsigned lane) {
            return toNarrow(upper[lane], narrowType()) << 16U | toNarrow(lower[lane], narrowType());
        });
    }

    const Instruction& m_instruction;
    const Operands& m_operands;
    WarpState& m_warp;
};

} // namespace

bool executeFloat(const Instruction& instruction, const Operands& operands, WarpState& warp) {
    return FloatUnit(instruction, operands, warp).execute();
}

} // namespace kp::sass
