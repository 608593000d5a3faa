#include "core/sim/instructions/floating.h"

#include <numbers>

namespace kp::sim {
namespace {

template <typename T>
T add(T a, T b) {
    return withGpuNan(a + b, a, b);
}

template <typename T>
T subtract(T a, T b) {
    return withGpuNan(a - b, a, b);
}

template <typename T>
T multiply(T a, T b) {
    return withGpuNan(a * b, a, b);
}

template <typename T>
T divide(T a, T b) {
    return withGpuNan(a / b, b, a);
}

template <typename T>
T squareRoot(T a) {
    return withGpuNan(std::sqrt(a), a);
}

template <typename T>
T inverseRoot(T a) {
    return withGpuNan(static_cast<T>(1 / std::sqrt(static_cast<double>(a))), a);
}

template <typename T>
T absolute(T a) {
    return withGpuNan(std::fabs(a), a);
}

template <typename T>
T negate(T a) {
    return withGpuNan(-a, a);
}

template <typename T>
T copySign(T sign, T magnitude) {
    return std::copysign(magnitude, sign);
}

/// .ftz for an operation whose result is exact or approximate near the subnormals.
template <auto Function, typename... Floats>
float flushing(Floats... inputs) {
    return flushed(Function(flushed(inputs)...));
}

/// .ftz for a * b + c, a * b and a / b.
template <auto Function, typename... Addend>
float flushingProduct(float a, float b, Addend... c) {
    return flushedResult(Function(flushed(a), flushed(b), flushed(c)...),
                         Function(2 * flushed(a), flushed(b), 2 * flushed(c)...));
}

/// The hardware multiplies by a reciprocal, which it flushes to zero for the largest divisors.
float divideApproximately(float a, float b) {
    return withGpuNan(std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b);
}

/// The hardware first turns radians into revolutions, rounding toward zero, so its error grows with the angle.
double reducedAngle(float radians) {
    constexpr auto perRadian = static_cast<float>(std::numbers::inv_pi / 2);
    const double exact = static_cast<double>(flushed(radians)) * perRadian;
    // A normal float is a double without its last bits.
    const double revolutions = std::isfinite(exact) && std::fabs(exact) >= smallestNormalFloat
                                   ? std::bit_cast<double>(std::bit_cast<std::uint64_t>(exact) &
                                                           ~lowBits(f64Format.fractionBits - f32Format.fractionBits))
                                   : decodeFloat(f32Format, encodeFloat(f32Format, exact, Rounding::TowardZero));
    return std::copysign(std::fabs(revolutions - std::trunc(revolutions)), radians) * 2 * std::numbers::pi;
}

float sine(float a) {
    return withGpuNan(static_cast<float>(std::sin(reducedAngle(a))));
}

float cosine(float a) {
    return withGpuNan(static_cast<float>(std::cos(reducedAngle(a))));
}

float binaryLogarithm(float a) {
    return withGpuNan(std::log2(a));
}

float powerOfTwo(float a) {
    return withGpuNan(std::exp2(a));
}

float hyperbolicTangent(float a) {
    return withGpuNan(std::tanh(a));
}

/// rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64, which read and write the upper words alone.
template <bool TakesRoot>
std::uint64_t coarseInverse(std::uint64_t bits) {
    constexpr std::uint64_t upperWord = ~lowBits(32);
    const auto flush = [](double value) {
        return std::fabs(value) < std::numeric_limits<double>::min() ? std::copysign(0.0, value) : value;
    };
    const double input = flush(std::bit_cast<double>(bits & upperWord));
    const double result = flush(1 / (TakesRoot ? std::sqrt(input) : input));
    return (std::isnan(result) ? f64Format.canonicalNan() : std::bit_cast<std::uint64_t>(result)) & upperWord;
}

float extremumInForm(float a, float b, Mode mode) {
    return unpackMode<ExtremumForm>(mode.bits).apply(a, b);
}

template <unsigned Shift>
std::uint32_t wordAt(std::uint64_t pair) {
    return static_cast<std::uint32_t>(pair >> Shift);
}

std::uint64_t joinWords(std::uint32_t low, std::uint32_t high) {
    return std::uint64_t{high} << 32U | low;
}

template <auto Function>
void applyInRounding(Warp& warp, const Instruction& step) {
    const ScopedRounding rounding(static_cast<Rounding>(step.mode));
    detail::applyLanewise<Function>(warp, step);
}

/// The step's mode must be the rounding.
template <auto Function>
Routine rounded(Rounding rounding) {
    return rounding == Rounding::NearestEven
               ? lanewise<Function>
               : computing(vectorised<applyInRounding<Function>>, detail::unmaskedBytesOf(Function));
}

enum class Precision { Single, FlushedSingle, Double };

Precision takePrecision(Decoder& decoder, ptx::Type type) {
    refuseUnless(type.kind == ptx::TypeKind::Float && type.packed == 1 && (type.bits == 32 || type.bits == 64));
    if (type.bits == 64)
        return Precision::Double;
    return decoder.accept("ftz") ? Precision::FlushedSingle : Precision::Single;
}

template <auto Single, auto FlushedSingle, auto Double>
Routine routineFor(Precision precision, Rounding rounding) {
    if (precision == Precision::Double)
        return rounded<Double>(rounding);
    return precision == Precision::Single ? rounded<Single>(rounding) : rounded<FlushedSingle>(rounding);
}

/// The modifiers of add, sub, mul and fma.
struct ArithmeticForm {
    Precision precision;
    Rounding rounding;
    bool saturates;

    static ArithmeticForm take(Decoder& decoder, ptx::Type type) {
        return {takePrecision(decoder, type), acceptRounding(decoder).value_or(Rounding::NearestEven),
                type == f32Type && decoder.accept("sat")};
    }

    Routine routine(Arithmetic operation) const {
        switch (operation) {
        case Arithmetic::Add:
            return routineFor<add<float>, flushing<add<float>, float, float>, add<double>>(precision, rounding);
        case Arithmetic::Subtract:
            return routineFor<subtract<float>, flushing<subtract<float>, float, float>, subtract<double>>(precision,
                                                                                                          rounding);
        case Arithmetic::Multiply:
            return routineFor<multiply<float>, flushingProduct<multiply<float>>, multiply<double>>(precision, rounding);
        case Arithmetic::MultiplyAdd:
            break;
        }
        return routineFor<fusedMultiplyAdd<float>, flushingProduct<fusedMultiplyAdd<float>, float>,
                          fusedMultiplyAdd<double>>(precision, rounding);
    }

    void emit(Decoder& decoder, Arithmetic operation, std::vector<Operand> operands) const {
        const Operand result = operands[0];
        decoder.emit(routine(operation), std::move(operands), static_cast<std::uint32_t>(rounding));
        if (saturates)
            decoder.emit(lanewise<saturated<float>>, {result, result});
    }
};

void emitOnPairs(Decoder& decoder, Arithmetic operation, const std::vector<Operand>& pairs) {
    const ArithmeticForm form = ArithmeticForm::take(decoder, f32Type);
    std::vector<Operand> joined{pairs[0]};
    for (const Routine word : {lanewise<wordAt<0>>, lanewise<wordAt<32>>}) {
        std::vector<Operand> operands{decoder.temporary(f32Type)};
        for (const Operand& pair : std::span(pairs).subspan(1))
            operands.push_back(emitTemporary(decoder, word, f32Type, {pair}));
        joined.push_back(operands[0]);
        form.emit(decoder, operation, std::move(operands));
    }
    decoder.emit(lanewise<joinWords>, std::move(joined));
}

template <Arithmetic Operation>
void decodeArithmetic(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    constexpr std::size_t count = Operation == Arithmetic::MultiplyAdd ? 4 : 3;
    if (type == ptx::Type{ptx::TypeKind::Float, 64, 2})
        emitOnPairs(decoder, Operation, uniformOperands(decoder, b64Type, count));
    else
        ArithmeticForm::take(decoder, type).emit(decoder, Operation, uniformOperands(decoder, type, count));
}

/// The correctly rounded result stands in for an approximation, whose error bound it meets.
Rounding takeRoundingOrApproximation(Decoder& decoder) {
    if (const std::optional<Rounding> rounding = acceptRounding(decoder))
        return *rounding;
    decoder.takeOneOf({"approx", "full"});
    return Rounding::NearestEven;
}

void emitDivision(Decoder& decoder, ptx::Type type, std::vector<Operand> operands) {
    const Precision precision = takePrecision(decoder, type);
    const Rounding rounding = takeRoundingOrApproximation(decoder);
    decoder.emit(routineFor<divide<float>, flushingProduct<divide<float>>, divide<double>>(precision, rounding),
                 std::move(operands), static_cast<std::uint32_t>(rounding));
}

void decodeDivide(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    if (type == f32Type && decoder.accept("approx")) {
        decoder.emitOperation(decoder.accept("ftz") ? lanewise<flushing<divideApproximately, float, float>>
                                                    : lanewise<divideApproximately>,
                              {type, type, type});
    } else {
        emitDivision(decoder, type, uniformOperands(decoder, type, 3));
    }
}

void decodeReciprocal(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    if (type.bits == 64 && type.packed == 1 && decoder.accept("approx")) {
        decoder.takeOneOf({"ftz"});
        decoder.emitOperation(lanewiseScalar<coarseInverse<false>>, {type, type});
        return;
    }
    const std::vector<Operand> operands = uniformOperands(decoder, type, 2);
    const Operand one = decoder.constant(type.bits == 64 ? f64Format.one() : f32Format.one(), type);
    emitDivision(decoder, type, {operands[0], one, operands[1]});
}

void decodeSquareRoot(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    const Precision precision = takePrecision(decoder, type);
    const Rounding rounding = takeRoundingOrApproximation(decoder);
    decoder.emitOperation(
        routineFor<squareRoot<float>, flushing<squareRoot<float>, float>, squareRoot<double>>(precision, rounding),
        {type, type}, static_cast<std::uint32_t>(rounding));
}

template <auto Single, auto Double>
void emitUnary(Decoder& decoder, ptx::Type type) {
    const Precision precision = takePrecision(decoder, type);
    const Routine single = precision == Precision::Single ? lanewise<Single> : lanewise<flushing<Single, float>>;
    decoder.emitOperation(precision == Precision::Double ? lanewise<Double> : single, {type, type});
}

template <auto Single, auto Double>
void decodeUnary(Decoder& decoder) {
    emitUnary<Single, Double>(decoder, decoder.takeType());
}

void decodeInverseRoot(Decoder& decoder) {
    decoder.takeOneOf({"approx"});
    const ptx::Type type = decoder.takeType();
    if (type.bits == 64 && type.packed == 1 && decoder.accept("ftz"))
        decoder.emitOperation(lanewiseScalar<coarseInverse<true>>, {type, type});
    else
        emitUnary<inverseRoot<float>, inverseRoot<double>>(decoder, type);
}

template <auto Function>
void decodeTranscendental(Decoder& decoder) {
    decoder.takeOneOf({"approx"});
    decoder.takeOneOf({"f32"});
    decoder.emitOperation(decoder.accept("ftz") ? lanewiseScalar<flushing<Function, float>> : lanewiseScalar<Function>,
                          {f32Type, f32Type});
}

template <bool IsMaximum>
void decodeExtremum(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    const Precision precision = takePrecision(decoder, type);
    if (precision == Precision::Double) {
        decoder.emitOperation(lanewise<extremum<double, IsMaximum>>, {type, type, type});
        return;
    }
    const ExtremumForm form = ExtremumForm::take(decoder, IsMaximum);
    const bool isPlain = !form.keepsNan && !form.dropsSigns && !form.xorsSigns;
    const Routine routine = isPlain ? lanewise<extremum<float, IsMaximum>> : lanewiseScalar<extremumInForm>;
    std::vector<Operand> operands = uniformOperands(decoder, type, decoder.operandCount() == 4 ? 4 : 3);
    if (precision == Precision::FlushedSingle) {
        for (Operand& source : std::span(operands).subspan(1))
            source = emitFlushed(decoder, source);
    }
    if (operands.size() == 4)
        operands[1] = emitTemporary(decoder, routine, type, {operands[1], operands[2]}, packMode(form));
    decoder.emit(routine, {operands[0], operands[1], operands.back()}, packMode(form));
}

void decodeCopySign(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    refuseUnless(type.packed == 1);
    decoder.emitOperation(type.bits == 64 ? lanewise<copySign<double>> : lanewise<copySign<float>>, {type, type, type});
}

} // namespace

float ExtremumForm::apply(float a, float b) const {
    const float left = dropsSigns ? std::fabs(a) : a;
    const float right = dropsSigns ? std::fabs(b) : b;
    if (keepsNan && std::isunordered(a, b))
        return withGpuNan(a + b);
    const float result = isMaximum ? extremum<float, true>(left, right) : extremum<float, false>(left, right);
    if (!xorsSigns || std::isnan(result))
        return result;
    return std::copysign(result, std::signbit(a) == std::signbit(b) ? 1.0F : -1.0F);
}

Operand emitFlushed(Decoder& decoder, const Operand& value) {
    return emitTemporary(decoder, lanewise<flushed>, f32Type, {value});
}

void emitFloatArithmetic(Decoder& decoder, Arithmetic operation, std::vector<Operand> operands) {
    ArithmeticForm::take(decoder, f32Type).emit(decoder, operation, std::move(operands));
}

Opcodes floatOpcodes() {
    return {
        {"add", Domain::Float, decodeArithmetic<Arithmetic::Add>},
        {"sub", Domain::Float, decodeArithmetic<Arithmetic::Subtract>},
        {"mul", Domain::Float, decodeArithmetic<Arithmetic::Multiply>},
        {"fma", Domain::Float, decodeArithmetic<Arithmetic::MultiplyAdd>},
        {"mad", Domain::Float, decodeArithmetic<Arithmetic::MultiplyAdd>},
        {"div", Domain::Float, decodeDivide},
        {"rcp", Domain::Float, decodeReciprocal},
        {"sqrt", Domain::Float, decodeSquareRoot},
        {"rsqrt", Domain::Float, decodeInverseRoot},
        {"sin", Domain::Float, decodeTranscendental<sine>},
        {"cos", Domain::Float, decodeTranscendental<cosine>},
        {"lg2", Domain::Float, decodeTranscendental<binaryLogarithm>},
        {"ex2", Domain::Float, decodeTranscendental<powerOfTwo>},
        {"tanh", Domain::Float, decodeTranscendental<hyperbolicTangent>},
        {"abs", Domain::Float, decodeUnary<absolute<float>, absolute<double>>},
        {"neg", Domain::Float, decodeUnary<negate<float>, negate<double>>},
        {"min", Domain::Float, decodeExtremum<false>},
        {"max", Domain::Float, decodeExtremum<true>},
        {"copysign", Domain::Float, decodeCopySign},
    };
}

} // namespace kp::sim
