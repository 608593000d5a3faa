#include "core/sim/instructions/floating.h"

namespace kp::sim {
namespace {

using std::uint32_t;

enum class Relation { Equal, Less, LessOrEqual, LessOrGreater, Unordered };

/// Every comparison is one of a few relations, with its operands swapped or its answer inverted.
struct Comparison {
    Relation relation;
    bool swaps = false;
    bool inverts = false;
};

template <Relation Tested, typename T>
bool holds(T a, T b) {
    if constexpr (Tested == Relation::Equal)
        return a == b;
    else if constexpr (Tested == Relation::Less)
        return a < b;
    else if constexpr (Tested == Relation::LessOrEqual)
        return a <= b;
    else if constexpr (Tested == Relation::LessOrGreater)
        return std::islessgreater(a, b);
    else
        return std::isunordered(a, b);
}

/// The mode is a mask of the lanes to invert: none or all.
template <Relation Tested, typename T>
void compare(Warp& warp, const Instruction& step) {
    const auto& a = warp.registers.read<T>(step.operands[1]);
    const auto& b = warp.registers.read<T>(step.operands[2]);
    const LaneMask lanes =
        lanesWhere([&](unsigned lane) { return holds<Tested>(static_cast<T>(a[lane]), static_cast<T>(b[lane])); });
    warp.registers.setPredicate(step.operands[0], warp.active, lanes ^ step.mode);
}

template <typename T>
Routine comparisonRoutine(Relation relation) {
    if (relation == Relation::Equal)
        return computing(vectorised<compare<Relation::Equal, T>>);
    if (relation == Relation::Less)
        return computing(vectorised<compare<Relation::Less, T>>);
    if constexpr (std::is_floating_point_v<T>) {
        if (relation == Relation::LessOrEqual)
            return computing(vectorised<compare<Relation::LessOrEqual, T>>);
        return relation == Relation::Unordered ? computing(vectorised<compare<Relation::Unordered, T>>)
                                               : computing(plain(compare<Relation::LessOrGreater, T>));
    }
    Decoder::refuse();
}

Comparison takeIntegerComparison(Decoder& decoder, ptx::Type type) {
    if (const std::optional<unsigned> equality = decoder.acceptOneOf({"eq", "ne"}))
        return {Relation::Equal, false, *equality == 1};
    std::optional<unsigned> order = decoder.acceptOneOf({"lt", "gt", "ge", "le"});
    if (!order) {
        refuseUnless(!isSigned(type));
        order = decoder.takeOneOf({"lo", "hi", "hs", "ls"});
    }
    return {Relation::Less, *order % 2 == 1, *order >= 2};
}

Comparison takeFloatComparison(Decoder& decoder) {
    constexpr std::array<Comparison, 7> comparisons{{{Relation::Equal},
                                                     {Relation::LessOrGreater},
                                                     {Relation::Less},
                                                     {Relation::LessOrEqual},
                                                     {Relation::Less, true},
                                                     {Relation::LessOrEqual, true},
                                                     {Relation::Unordered}}};
    if (const std::optional<unsigned> index = decoder.acceptOneOf({"eq", "ne", "lt", "le", "gt", "ge", "nan"}))
        return comparisons[*index];
    Comparison opposite = comparisons[decoder.takeOneOf({"neu", "equ", "geu", "gtu", "leu", "ltu", "num"})];
    opposite.inverts = true;
    return opposite;
}

/// The comparison of operands 1 and 2 that setp and set begin with.
class Test {
public:
    Test(Decoder& decoder, ptx::Type type)
        : m_decoder(decoder), m_type(type),
          m_comparison(type.isFloating() ? takeFloatComparison(decoder) : takeIntegerComparison(decoder, type)),
          m_flushes(type.isFloating() && type.bits / type.packed <= 32 && decoder.accept("ftz")) {
        refuseUnless(type.packed == 1 || isHalf(type));
    }

    void emitInto(const Operand& result, bool isHigh = false) const {
        const Operand a = input(m_comparison.swaps ? 2 : 1, isHigh);
        const Operand b = input(m_comparison.swaps ? 1 : 2, isHigh);
        m_decoder.emit(routine(), {result, a, b}, m_comparison.inverts ? allLanes : 0);
    }

    Operand emit(bool isHigh) const {
        const Operand result = m_decoder.temporary(predicateType);
        emitInto(result, isHigh);
        return result;
    }

private:
    Operand input(std::size_t index, bool isHigh) const {
        const Operand value = m_decoder.source(m_decoder.operand(index), m_type);
        if (isHalf(m_type))
            return emitWidened(m_decoder, value, m_type, isHigh, m_flushes);
        return m_flushes ? emitFlushed(m_decoder, value) : value;
    }

    Routine routine() const {
        const auto choose = [&]<typename T>(T) { return comparisonRoutine<T>(m_comparison.relation); };
        if (!m_type.isFloating())
            return forIntegerType(m_type, choose);
        return m_type.bits == 64 ? choose(double()) : choose(float());
    }

    Decoder& m_decoder;
    ptx::Type m_type;
    Comparison m_comparison;
    bool m_flushes;
};

/// In the order of their modifiers in emitCombined().
enum class Combiner : uint32_t { And, Or, Xor, None };

/// p, q = first, second, each combined with c. It is one step because p may be c or the guard.
void combineBoth(Warp& warp, const Instruction& step) {
    const auto combiner = static_cast<Combiner>(step.mode);
    const LaneMask c = combiner == Combiner::None ? 0 : warp.registers.predicate(step.operands[4]);
    for (std::size_t index = 0; index < 2; ++index) {
        const LaneMask test = warp.registers.predicate(step.operands[index + 2]);
        const LaneMask ifNotAnd = combiner == Combiner::Or ? test | c : test ^ c;
        warp.registers.setPredicate(step.operands[index], warp.active, combiner == Combiner::And ? test & c : ifNotAnd);
    }
}

/// Gives p and q the answers for the two halves of a pair, or else the answer and its opposite.
void emitCombined(Decoder& decoder, ptx::Type type, const Operand& p, const Operand& q) {
    const Test test(decoder, type);
    const Operand first = test.emit(false);
    Operand second = first;
    second.isNegated = true;
    std::vector<Operand> operands{p, q, first, type.packed == 2 ? test.emit(true) : second};
    const std::optional<unsigned> combiner = decoder.acceptOneOf({"and", "or", "xor"});
    refuseUnless(decoder.operandCount() == (combiner ? 4U : 3U));
    if (combiner)
        operands.push_back(decoder.source(decoder.operand(3), predicateType));
    decoder.emit(plain(combineBoth), std::move(operands), combiner.value_or(static_cast<unsigned>(Combiner::None)));
}

void decodeSetPredicate(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    const ptx::Operand& results = decoder.operand(0);
    if (results.kind == ptx::Operand::Kind::Pair) {
        refuseUnless(results.parts.size() == 2);
        const Operand p = decoder.destination(results.parts[0], predicateType);
        emitCombined(decoder, type, p, decoder.destination(results.parts[1], predicateType));
        return;
    }
    const Operand p = decoder.destination(results, predicateType);
    if (decoder.operandCount() == 3)
        Test(decoder, type).emitInto(p);
    else
        emitCombined(decoder, type, p, decoder.temporary(predicateType));
}

template <typename T>
T select(T a, T b, bool takesA) {
    return b ^ ((a ^ b) & (0 - static_cast<T>(takesA)));
}

uint32_t selectHalves(uint32_t truth, bool low, bool high) {
    return truth & ((low ? 0xFFFFU : 0) | (high ? 0xFFFF0000U : 0));
}

Routine selectRoutine(ptx::Type type) {
    return forSlotOf(type, []<typename T>(T) { return lanewise<select<T>>; });
}

/// What set writes for true.
uint32_t truthOf(ptx::Type type) {
    if (isHalf(type))
        return 0x10001U * static_cast<uint32_t>((type.kind == ptx::TypeKind::BFloat ? bf16Format : f16Format).one());
    return type.isFloating() ? static_cast<uint32_t>(f32Format.one()) : ~uint32_t{0};
}

void decodeSet(Decoder& decoder) {
    const ptx::Type resultType = decoder.takeType();
    const ptx::Type type = decoder.takeType();
    refuseUnless(resultType.bits == 16 || resultType.bits == 32);
    const Operand low = decoder.temporary(predicateType);
    const Operand high = decoder.temporary(predicateType);
    emitCombined(decoder, type, low, high);
    decoder.emit(lanewise<selectHalves>,
                 {decoder.destination(decoder.operand(0), resultType), decoder.constant(truthOf(resultType), b32Type),
                  low, type.packed == 2 ? high : low});
}

void decodeSelect(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    decoder.emitOperation(selectRoutine(type), {type, type, type, predicateType});
}

template <typename T>
bool isNotNegative(T value) {
    return value >= 0;
}

void decodeSelectBySign(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    const bool isFloat = decoder.takeOneOf({"s32", "f32"}) == 1;
    refuseUnless(decoder.operandCount() == 4);
    Operand c = decoder.source(decoder.operand(3), isFloat ? f32Type : b32Type);
    if (isFloat && decoder.accept("ftz"))
        c = emitFlushed(decoder, c);
    const Routine test = isFloat ? lanewiseScalar<isNotNegative<float>> : lanewiseScalar<isNotNegative<std::int32_t>>;
    const Operand takesA = emitTemporary(decoder, test, predicateType, {c});
    decoder.emit(selectRoutine(type),
                 {decoder.destination(decoder.operand(0), type), decoder.source(decoder.operand(1), type),
                  decoder.source(decoder.operand(2), type), takesA});
}

/// In the order of their modifiers in decodeTestClass().
enum class FloatClass : uint32_t { Finite, Infinite, NumberType, NotANumber, Normal, Subnormal };

template <typename T>
bool isInClass(T value, Mode mode) {
    switch (static_cast<FloatClass>(mode.bits)) {
    case FloatClass::Finite:
        return std::isfinite(value);
    case FloatClass::Infinite:
        return std::isinf(value);
    case FloatClass::NumberType:
        return !std::isnan(value);
    case FloatClass::NotANumber:
        return std::isnan(value);
    case FloatClass::Normal:
        return std::isnormal(value) || value == 0;
    case FloatClass::Subnormal:
        break;
    }
    return std::fpclassify(value) == FP_SUBNORMAL;
}

void decodeTestClass(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    refuseUnless(type.packed == 1);
    decoder.emitOperation(type.bits == 64 ? lanewiseScalar<isInClass<double>> : lanewiseScalar<isInClass<float>>,
                          {predicateType, type},
                          decoder.takeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"}));
}

} // namespace

Opcodes comparisonOpcodes() {
    return {
        {"setp", Domain::Any, decodeSetPredicate}, {"set", Domain::Any, decodeSet},
        {"selp", Domain::Any, decodeSelect},       {"slct", Domain::Any, decodeSelectBySign},
        {"testp", Domain::Float, decodeTestClass},
    };
}

} // namespace kp::sim
