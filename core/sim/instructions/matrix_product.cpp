#include "core/sim/instructions/floating.h"
#include "core/sim/instructions/fragment.h"
#include "core/sim/numerics/tensor_core.h"

#include <numeric>

/// A product's operands are the registers of D, A, B and C, in that order. Those of its ProductExtras follow.
namespace kp::sim {
namespace {

struct ProductForm {
    std::uint8_t shape : 5 = 0;
    Rounding rounding : 3 = Rounding::NearestEven;
    NumberType a = NumberType::F16;
    NumberType b = NumberType::F16;
    Interface interface : 2 = Interface::Mma;
    bool isCHalf : 1 = false;
    bool isDHalf : 1 = false;
    bool isARowMajor : 1 = false;
    bool isBRowMajor : 1 = false;
    bool saturates : 1 = false;
    bool countsDifferences : 1 = false;

    NumberType sumType(bool isHalf) const {
        if (!isFloat(a))
            return NumberType::S32;
        return a == NumberType::F64 ? a : isHalf ? NumberType::F16 : NumberType::F32;
    }

    /// Volta's m8n8k4 of f16, in which a warp computes four products.
    bool isQuadruple() const { return a == NumberType::F16 && shapes[shape].k == 4; }

    MatrixProduct product() const {
        const Shape& size = shapes[shape];
        const unsigned blockLength = interface == Interface::Wmma && a == NumberType::TF32 ? 4 : 16;
        return {size.m,   size.n,    size.k,           a, b, sumType(isCHalf), sumType(isDHalf), blockLength,
                rounding, saturates, countsDifferences};
    }
};

/// The step's `target`. A sparse product has the operand of its metadata, and a scaled one then three for each of A and
/// B: the scales, and which bytes and lanes have them.
struct ProductExtras {
    enum class Kind : std::uint8_t { Hopper, InBytes, Packed }; ///< The last two are of Blackwell's narrow floats.

    Kind kind = Kind::Hopper;
    bool isSparse : 1 = false;
    bool hasFractionalScales : 1 = false; ///< ue4m3, and not ue8m0.
    std::uint8_t selector : 6 = 0;
    std::uint16_t scales = 0; ///< For each line.

    NumberType containerOf(NumberType number) const { return kind == Kind::InBytes ? NumberType::U8 : number; }
    /// That of the A which is stored.
    Shape shapeOfA(Shape shape) const { return {shape.name, shape.m, shape.n, isSparse ? shape.k / 2 : shape.k}; }
};

struct Fragments {
    MatrixFragment d;
    MatrixFragment a;
    MatrixFragment b;
    MatrixFragment c;
    std::array<unsigned, 4> counts; ///< Of the registers of each.

    explicit Fragments(const ProductForm& form, const ProductExtras& extras = {})
        : d(shapes[form.shape], Role::Sum, form.sumType(form.isDHalf)),
          a(extras.shapeOfA(shapes[form.shape]), Role::A, extras.containerOf(form.a)),
          b(shapes[form.shape], Role::B, extras.containerOf(form.b)),
          c(shapes[form.shape], Role::Sum, form.sumType(form.isCHalf)), counts{d.registerCount(), a.registerCount(),
                                                                               b.registerCount(), c.registerCount()} {
        if (form.isQuadruple())
            counts = {form.isDHalf ? 4U : 8U, 2, 2, form.isCHalf ? 4U : 8U};
        else if (form.interface == Interface::Wmma)
            counts = {counts[0], declaredWmmaRegisters(a, Role::A), declaredWmmaRegisters(b, Role::B), counts[3]};
    }

    std::array<std::span<const Operand>, 4> split(std::span<const Operand> operands) const {
        return {operands.first(counts[0]), operands.subspan(counts[0], counts[1]),
                operands.subspan(counts[0] + counts[1], counts[2]),
                operands.subspan(counts[0] + counts[1] + counts[2], counts[3])};
    }
};

/// Two lanes of each four have those of A's rows, and one has those of a column of B.
std::vector<double> readScales(const Warp& warp, std::span<const Operand> operands, const ProductExtras& extras,
                               Role role) {
    const auto word = [&](std::size_t operand, unsigned lane) {
        return warp.registers.read<std::uint32_t>(operands[operand])[lane];
    };
    std::vector<double> scales;
    for (unsigned line = 0; line < (role == Role::A ? 16U : 8U); ++line) {
        const unsigned lane = line % 8 * 4 + (role == Role::A ? word(2, 0) * 2 + line / 8 : word(2, 0)) % 4;
        for (unsigned index = 0; index < extras.scales; ++index) {
            const unsigned bits = (word(0, lane) >> ((word(1, 0) + index) % 4 * 8)) & 0xFFU;
            scales.push_back(extras.hasFractionalScales ? valueOf(NumberType::E4M3, bits & 0x7FU)
                                                        : valueOfExponent(bits));
        }
    }
    return scales;
}

void multiplyNarrow(const Warp& warp, const Instruction& step, const MatrixProduct& product, Elements& a, Elements& b,
                    Elements& sums) {
    const auto extras = unpackMode<ProductExtras>(step.target);
    const auto unpack = [&](std::span<std::uint64_t> elements, NumberType number) {
        for (std::uint64_t& element :
             extras.kind == ProductExtras::Kind::InBytes && number == NumberType::E2M1 ? elements : elements.first(0))
            element >>= 2U; // It lies in the middle of its byte.
    };
    unpack(std::span(a).first(std::size_t{product.m} * product.k), product.a);
    unpack(std::span(b).first(std::size_t{product.n} * product.depth()), product.b);
    const std::span<const Operand> operands = step.operands;
    const BlockScales scales = extras.scales == 0
                                   ? BlockScales{1, std::vector(product.m, 1.0), std::vector(product.n, 1.0)}
                                   : BlockScales{extras.scales, readScales(warp, operands.last(6), extras, Role::A),
                                                 readScales(warp, operands.last(3), extras, Role::B)};
    multiplyScaled(product, scales, a, b, sums);
}

template <VectorLevel Level>
void multiply(Warp& warp, const Instruction& step) {
    const auto form = unpackMode<ProductForm>(step.mode);
    const auto extras = unpackMode<ProductExtras>(step.target);
    const Fragments fragments(form, extras);
    const auto registers = fragments.split(step.operands);
    Elements a;
    Elements b;
    Elements sums;
    fragments.a.read(warp, registers[1], a);
    fragments.b.read(warp, registers[2], b);
    fragments.c.read(warp, registers[3], sums);
    MatrixProduct product = form.product();
    std::vector<std::uint8_t> places;
    if (extras.isSparse) {
        product.k /= 2;
        const Operand& metadata = step.operands[std::reduce(fragments.counts.begin(), fragments.counts.end())];
        product.places = places = sparsePlaces(warp.registers.read<std::uint32_t>(metadata), extras.selector,
                                               extras.containerOf(form.a), product.k);
    }
    if (extras.kind != ProductExtras::Kind::Hopper) {
        multiplyNarrow(warp, step, product, a, b, sums);
    } else if (fragments.d.hasRowsAsLines()) {
        multiplyAccumulate(product, a, b, sums, Level);
    } else {
        std::swap(product.m, product.n);
        std::swap(product.a, product.b);
        multiplyAccumulate(product, b, a, sums, Level);
    }
    fragments.d.write(warp, registers[0], sums);
}

/// Where a lane's element of A or B lies in its own product: lanes 0-3 hold four lines, and lanes 16-19 the others.
unsigned quadrupleFactorIndex(unsigned lane, unsigned element, bool isAlongLines) {
    return 16 * (lane / 16) + (isAlongLines ? 4 * (lane % 4) + element : 4 * element + lane % 4);
}

unsigned quadrupleSumIndex(unsigned lane, unsigned element, bool isHalf) {
    const unsigned row = isHalf ? lane % 4 : (lane & 1U) + (element & 2U);
    const unsigned column = isHalf ? element : (element & 5U) + (lane & 2U);
    return 32 * (lane / 16) + 8 * row + column;
}

void multiplyQuadruple(Warp& warp, const Instruction& step) {
    const auto form = unpackMode<ProductForm>(step.mode);
    const auto registers = Fragments(form).split(step.operands);
    const auto elementOf = [&](std::size_t matrix, unsigned lane, unsigned element, bool isHalf) {
        const std::uint32_t word = warp.registers.read<std::uint32_t>(registers[matrix][element >> isHalf])[lane];
        return isHalf ? (word >> (16 * (element % 2))) & 0xFFFFU : word;
    };
    struct Matrices {
        std::array<std::uint64_t, 32> a;
        std::array<std::uint64_t, 32> b;
        std::array<std::uint64_t, 64> sums;
    };
    std::array<Matrices, 4> products{};
    for (unsigned lane = 0; lane < warpLanes; ++lane) {
        Matrices& own = products[lane / 4 % 4];
        for (unsigned element = 0; element < 4; ++element) {
            own.a[quadrupleFactorIndex(lane, element, form.isARowMajor)] = elementOf(1, lane, element, true);
            own.b[quadrupleFactorIndex(lane, element, !form.isBRowMajor)] = elementOf(2, lane, element, true);
        }
        for (unsigned element = 0; element < 8; ++element)
            own.sums[quadrupleSumIndex(lane, element, form.isCHalf)] = elementOf(3, lane, element, form.isCHalf);
    }
    for (Matrices& own : products)
        multiplyAccumulate(form.product(), own.a, own.b, own.sums, VectorLevel::Portable);

    for (unsigned index = 0; index < registers[0].size(); ++index) {
        forEachLane(warp.active, [&](unsigned lane) {
            const auto sum = [&](unsigned element) {
                return products[lane / 4 % 4].sums[quadrupleSumIndex(lane, element, form.isDHalf)];
            };
            warp.registers.slots<std::uint32_t>(registers[0][index])[lane] =
                static_cast<std::uint32_t>(form.isDHalf ? sum(2 * index + 1) << 16U | sum(2 * index) : sum(index));
        });
    }
}

void takeTypes(Decoder& decoder, ProductForm& form) {
    const NumberType d = takeElementType(decoder);
    NumberType c = takeElementType(decoder);
    // For f16 factors, wmma names only the types of D and C.
    if (form.interface == Interface::Mma || (c != NumberType::F16 && c != NumberType::F32)) {
        form.a = c;
        form.b = takeElementType(decoder);
        c = takeElementType(decoder);
    }
    form.isCHalf = c == NumberType::F16;
    form.isDHalf = d == NumberType::F16;
    refuseUnless(c == form.sumType(form.isCHalf) && d == form.sumType(form.isDHalf));
    refuseUnless(isFloat(form.a) == isFloat(form.b));
}

ProductForm takeProductForm(Decoder& decoder, Interface interface) {
    ProductForm form{.shape = takeShape(decoder), .interface = interface};
    form.isARowMajor = takeIsRowMajor(decoder);
    form.isBRowMajor = takeIsRowMajor(decoder);
    takeTypes(decoder, form);
    if (form.a == NumberType::F64) {
        form.rounding = acceptRounding(decoder).value_or(Rounding::NearestEven);
    } else if (form.a == NumberType::B1) {
        form.countsDifferences = decoder.takeOneOf({"and", "xor"}) == 1;
        decoder.takeOneOf({"popc"});
    } else if (!isFloat(form.a)) {
        form.saturates = decoder.accept("satfinite");
    }
    return form;
}

ProductExtras takeProductExtras(Decoder& decoder, const ProductForm& form) {
    using enum ProductExtras::Kind;
    const auto kind = decoder.acceptOneOf({"kind::f8f6f4", "kind::mxf8f6f4", "kind::mxf4", "kind::mxf4nvf4"});
    ProductExtras extras{.kind = !kind ? Hopper : (*kind < 2 ? InBytes : Packed), .isSparse = acceptSparsity(decoder)};
    if (extras.isSparse)
        extras.selector = decoder.integer(5) % 4;
    if (decoder.accept("block_scale")) {
        extras.scales =
            static_cast<std::uint16_t>(1U << decoder.acceptOneOf({"scale_vec::1X", "scale_vec::2X", "scale_vec::4X"})
                                                 .value_or(extras.kind == Packed ? 1 : 0));
        extras.hasFractionalScales = decoder.takeOneOf({"ue8m0", "ue4m3"}) == 1;
    }
    const Shape shape = extras.shapeOfA(shapes[form.shape]);
    const unsigned width = widthOf(extras.containerOf(form.a));
    const auto isNarrow = [](NumberType number) { return number > NumberType::E5M2 && isFloat(number); };
    refuseUnless(width == widthOf(extras.containerOf(form.b)) &&
                 (!isFloat(form.a) || shape.k * width <= (width == 64 ? 1024 : 256)));
    refuseUnless(kind ? isFloat(form.a) : !isNarrow(form.a) && !isNarrow(form.b) && extras.scales == 0);
    refuseUnless((!kind && !extras.isSparse) || (shape.m == 16 && shape.n == 8 && width >= 4 && width <= 32));
    return extras;
}

void takeExtraOperands(Decoder& decoder, const ProductExtras& extras, std::vector<Operand>& operands) {
    const std::size_t scalesAt = extras.isSparse ? 6 : 4;
    refuseUnless(decoder.operandCount() == scalesAt + (extras.scales > 0 ? 4 : 0));
    if (extras.isSparse)
        operands.push_back(decoder.source(decoder.operand(4), b32Type));
    for (std::size_t index = scalesAt; index < decoder.operandCount(); ++index) {
        refuseUnless(decoder.elements(index).size() == 1 + index % 2);
        for (const ptx::Operand& part : decoder.elements(index))
            operands.push_back(decoder.source(part, b32Type));
    }
}

} // namespace

void decodeProduct(Decoder& decoder, Interface interface) {
    const ProductForm form = takeProductForm(decoder, interface);
    const ProductExtras extras = takeProductExtras(decoder, form);
    const Fragments fragments(form, extras);
    // wmma's layouts say how the fragments were loaded, which leaves no trace in them.
    if (form.isQuadruple())
        refuseUnless(interface == Interface::Mma && shapes[form.shape].m == 8);
    else
        refuseUnless(fragments.a.hasWholeTiles() &&
                     (interface == Interface::Wmma || (form.isARowMajor && !form.isBRowMajor)));

    std::vector<Operand> operands;
    fragments.d.decodeDestinations(decoder, fragments.counts[0], operands);
    fragments.a.decodeSources(decoder, 1, fragments.counts[1], operands);
    fragments.b.decodeSources(decoder, 2, fragments.counts[2], operands);
    fragments.c.decodeSources(decoder, 3, fragments.counts[3], operands);
    takeExtraOperands(decoder, extras, operands);
    const Routine routine = form.isQuadruple() ? plain(multiplyQuadruple)
                                               : Routine{multiply<VectorLevel::Portable>, multiply<VectorLevel::Avx2>};
    decoder.emit(routine, std::move(operands), packMode(form)).target = packMode(extras);
}

} // namespace kp::sim
