#include "core/sim/instructions/not_finite.h"

#include "core/base/text.h"
#include "core/sim/exec/block.h"
#include "core/sim/instructions/families.h"
#include "core/sim/instructions/opcodes.h"
#include "core/sim/numerics/halves.h"

namespace kp::sim {
namespace {

/// What each opcode computes, with a place for each operand.
constexpr auto wordings = std::to_array<std::pair<std::string_view, std::string_view>>({{"add", "{} + {}"},
                                                                                        {"sub", "{} - {}"},
                                                                                        {"mul", "{} * {}"},
                                                                                        {"div", "{} / {}"},
                                                                                        {"fma", "{} * {} + {}"},
                                                                                        {"mad", "{} * {} + {}"},
                                                                                        {"rcp", "1 / {}"},
                                                                                        {"sqrt", "sqrt({})"},
                                                                                        {"rsqrt", "rsqrt({})"},
                                                                                        {"lg2", "log2({})"},
                                                                                        {"ex2", "exp2({})"},
                                                                                        {"sin", "sin({})"},
                                                                                        {"cos", "cos({})"},
                                                                                        {"cvt", "a conversion of {}"},
                                                                                        {"selp", ""}});

enum class Format : std::uint8_t { Single, Double, Half, BFloat };

struct Trace {
    std::uint8_t wording = 0;
    Format result = Format::Single;
    Format source = Format::Single;
    bool isPacked = false;
};

std::optional<Format> formatOf(ptx::Type type) {
    if (!type.isFloating() || (type.packed > 1 && type.bits != 32))
        return std::nullopt;
    if (type.bits / type.packed == 16)
        return type.kind == ptx::TypeKind::BFloat ? Format::BFloat : Format::Half;
    return type.bits == 64 ? Format::Double : Format::Single;
}

double valueOf(const Warp& warp, const Operand& operand, Format format, unsigned lane, unsigned half) {
    if (format == Format::Double)
        return warp.registers.read<double>(operand)[lane];
    const std::uint32_t bits = warp.registers.read<std::uint32_t>(operand)[lane] >> (16 * half);
    if (format == Format::Single)
        return std::bit_cast<float>(bits);
    return format == Format::Half ? Half::widen(bits) : BFloat::widen(bits);
}

template <typename T>
T copied(T value) {
    return value;
}

/// The operands are the result and then copies of the sources. A literal is no excuse: libraries make a NaN from one.
void judge(Warp& warp, const Instruction& step, unsigned lane, unsigned half) {
    const auto trace = unpackMode<Trace>(step.mode);
    const double result = valueOf(warp, step.operands[0], trace.result, lane, half);
    if (std::isfinite(result))
        return;
    Launch& launch = warp.block->launch();
    FirstOrigin& first = std::isnan(result) ? launch.firstNaN : launch.firstInfinity;
    if (!first.wants(warp.block->number()))
        return;
    std::array<std::string, 3> shown;
    bool isFromLiteral = wordings[trace.wording].second.empty();
    for (std::size_t index = 1; index < step.operands.size(); ++index) {
        const double source = valueOf(warp, step.operands[index], trace.source, lane, half);
        const bool isLiteral = step.operands[index].bank == Bank::Constants;
        if (!isLiteral && (std::isnan(result) ? std::isnan(source) : !std::isfinite(source)))
            return;
        isFromLiteral = isFromLiteral || (isLiteral && !std::isfinite(source));
        shown.at(index - 1) = fmt::format("{:g}", source);
    }
    const SourceLine& place = launch.program.sites[warp.block->siteOf(warp, step, lane)];
    const std::string event = isFromLiteral ? "got it from a constant or a function"
                                            : "computed " + fmt::format(fmt::runtime(wordings[trace.wording].second),
                                                                        shown[0], shown[1], shown[2]);
    first.offer(warp.block->number(),
                {place.file,
                 place.line,
                 warp.block->describeThread(warp, lane) + ' ' + event,
                 {0, launch.indexOf(warp.block->number()), coordinatesOf(warp.threadOf(lane), launch.geometry.block)}});
}

void watch(Warp& warp, const Instruction& step) {
    forEachLane(warp.active, [&](unsigned lane) {
        judge(warp, step, lane, 0);
        if (unpackMode<Trace>(step.mode).isPacked)
            judge(warp, step, lane, 1);
    });
}

} // namespace

void decodeAndTrace(Decoder& decoder) {
    const ptx::Instruction& text = decoder.text();
    const auto* wording =
        std::ranges::find(wordings, text.opcode, &std::pair<std::string_view, std::string_view>::first);
    std::vector<ptx::Type> types;
    for (const std::string& modifier : text.modifiers) {
        if (const auto type = ptx::typeNamed(modifier))
            types.push_back(*type);
    }
    if (wording == wordings.end() || types.empty() || !formatOf(types.front()) || !formatOf(types.back()) ||
        types.front().packed != types.back().packed || text.operands.size() < 2 || text.operands.size() > 4 ||
        (types.size() > 1 && text.opcode != "cvt"))
        return decodeInstruction(decoder);

    // The result may overwrite a source.
    const ptx::Type source = types.back();
    std::vector<Operand> operands(1);
    for (std::size_t index = 1; index < text.operands.size() - (text.opcode == "selp" ? 1 : 0); ++index) {
        const Operand value = decoder.source(text.operands[index], source);
        const Routine copy =
            source.bits > 32 ? lanewiseScalar<copied<std::uint64_t>> : lanewiseScalar<copied<std::uint32_t>>;
        operands.push_back(value.bank == Bank::Constants ? value : emitTemporary(decoder, copy, source, {value}));
    }
    decodeInstruction(decoder);
    if (text.operands.front().kind != ptx::Operand::Kind::Name)
        return;
    operands.front() = decoder.source(text.operands.front(), types.front());
    decoder.emitLast(plain(watch), std::move(operands),
                     packMode(Trace{static_cast<std::uint8_t>(wording - wordings.begin()), *formatOf(types.front()),
                                    *formatOf(source), source.packed > 1}));
}

} // namespace kp::sim
