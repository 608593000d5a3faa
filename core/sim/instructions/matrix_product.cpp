#include "core/sim/instructions/floating.h"
#include "core/sim/instructions/fragment.h"
#include "core/sim/numerics/tensor_core.h"

/// A product's operands are the registers of D, A, B and C, in that order.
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

struct Fragments {
    MatrixFragment d;
    MatrixFragment a;
    MatrixFragment b;
    MatrixFragment c;
    std::array<unsigned, 4> counts; ///< Of the registers of each.

    explicit Fragments(const ProductForm& form)
        : d(shapes[form.shape], Role::Sum, form.sumType(form.isDHalf)), a(shapes[form.shape], Role::A, form.a),
          b(shapes[form.shape], Role::B, form.b),
          c(shapes[form.shape], Role::Sum, form.sumType(form.isCHalf)), counts{d.registerCount(), a.registerCount(),
                                                                               b.registerCount(), c.registerCount()} {
        if (form.isQuadruple())
            counts = {form.isDHalf ? 4U : 8U, 2, 2, form.isCHalf ? 4U : 8U};
        else if (form.interface == Interface::Wmma)
            counts = {counts[0], declaredWmmaRegisters(a, Role::A), declaredWmmaRegisters(b, Role::B), counts[3]};
    }

    std::array<std::span<const Operand>, 4> split(std::span<const Operand> operands) const {
        return {operands.first(counts[0]), operands.subspan(counts[0], counts[1]),
                operands.subspan(counts[0] + counts[1], counts[2]), operands.last(counts[3])};
    }
};

void multiply(Warp& warp, const Instruction& step) {
    const auto form = unpackMode<ProductForm>(step.mode);
    const Fragments fragments(form);
    const auto registers = fragments.split(step.operands);
    Elements a;
    Elements b;
    Elements sums;
    fragments.a.read(warp, registers[1], a);
    fragments.b.read(warp, registers[2], b);
    fragments.c.read(warp, registers[3], sums);
    MatrixProduct product = form.product();
    if (fragments.d.hasRowsAsLines()) {
        multiplyAccumulate(product, a, b, sums);
    } else {
        std::swap(product.m, product.n);
        std::swap(product.a, product.b);
        multiplyAccumulate(product, b, a, sums);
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
        multiplyAccumulate(form.product(), own.a, own.b, own.sums);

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
    refuseUnless(widthOf(form.a) == widthOf(form.b) && isFloat(form.a) == isFloat(form.b));
    refuseUnless(!isFloat(form.a) || shapes[form.shape].k <= (widthOf(form.a) == 8 ? 32 : 16));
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

} // namespace

void decodeProduct(Decoder& decoder, Interface interface) {
    const ProductForm form = takeProductForm(decoder, interface);
    const Fragments fragments(form);
    // wmma's layouts say how the fragments were loaded, which leaves no trace in them.
    if (form.isQuadruple())
        refuseUnless(interface == Interface::Mma && shapes[form.shape].m == 8);
    else
        refuseUnless(fragments.a.hasWholeTiles() &&
                     (interface == Interface::Wmma || (form.isARowMajor && !form.isBRowMajor)));
    refuseUnless(decoder.operandCount() == 4);

    std::vector<Operand> operands;
    fragments.d.decodeDestinations(decoder, fragments.counts[0], operands);
    fragments.a.decodeSources(decoder, 1, fragments.counts[1], operands);
    fragments.b.decodeSources(decoder, 2, fragments.counts[2], operands);
    fragments.c.decodeSources(decoder, 3, fragments.counts[3], operands);
    decoder.emit(plain(form.isQuadruple() ? multiplyQuadruple : multiply), std::move(operands), packMode(form));
}

} // namespace kp::sim
