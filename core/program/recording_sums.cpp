#include "core/program/recording_sums.h"

#include "core/base/float_format.h"
#include "core/base/text.h"
#include "core/expr/expression.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

struct AddedType {
    std::string_view name;
    unsigned bits = 0;
    FloatFormat format;
    double nudge = 0; ///< Many roundings, and yet little beside a sum of terms with random signs.
};

constexpr auto addedTypes = std::to_array<AddedType>({{"f32", 32, f32Format, 0x1p-16},
                                                      {"f64", 64, f64Format, 0x1p-24},
                                                      {"f16", 16, f16Format, 0x1p-8},
                                                      {"f16x2", 32, f16Format, 0x1p-8},
                                                      {"bf16", 16, bf16Format, 0x1p-5},
                                                      {"bf16x2", 32, bf16Format, 0x1p-5}});

/// Turns each term x of one atomic addition into x + |x| * nudge * factor. Any other statement stays as it is.
std::string nudgeStatement(std::string_view statement, double factor) {
    const std::size_t address = statement.rfind('[');
    const std::size_t line = statement.rfind('\n', address) + 1;
    const std::size_t opcodeAt = std::min(statement.find("atom.", line), statement.find("red.", line));
    const std::size_t comma = statement.find(',', address);
    if (comma == npos || opcodeAt > address)
        return std::string(statement);
    const std::string opcode =
        fmt::format("{}.", statement.substr(opcodeAt, statement.find_first_of(" \t[{", opcodeAt) - opcodeAt));
    const auto* type = std::ranges::find_if(
        addedTypes, [&](const AddedType& each) { return contains(opcode, fmt::format(".{}.", each.name)); });
    const std::vector<std::string_view> operands = splitList(statement.substr(comma + 1));
    // It is the start of a line or of a block of inline assembly, and comes before any predicate.
    const std::size_t start = statement.find_last_of("\n{", opcodeAt) + 1;
    const std::string_view predicate = trim(statement.substr(start, opcodeAt - start));
    if (type == addedTypes.end() || !contains(opcode, ".add.") || operands.empty() ||
        !(predicate.empty() || predicate.starts_with('@')))
        return std::string(statement);

    std::uint64_t nudge = encodeFloat(type->format, type->nudge * factor, Rounding::NearestEven);
    nudge |= type->name.ends_with("x2") ? nudge << 16U : 0;
    std::string before = fmt::format(".reg .b{0} kp_nudge; mov.b{0} kp_nudge, {1:#x}; ", type->bits, nudge);
    const auto vector = insideBrackets(operands.front(), '{');
    std::vector<std::string> terms;
    for (const std::string_view term : splitList(vector.value_or(operands.front()))) {
        terms.push_back(fmt::format("kp_term{}", terms.size()));
        before += fmt::format(".reg .b{0} {1}; abs.{2} {1}, {3}; fma.rn.{2} {1}, {1}, kp_nudge, {3}; ", type->bits,
                              terms.back(), type->name, term);
    }
    const auto rest = static_cast<std::size_t>(operands.front().data() - statement.data()) + operands.front().size();
    return fmt::format("{}{{ {}{} {}{}{}{}; }}", statement.substr(0, start), before,
                       statement.substr(start, comma + 1 - start), vector ? "{" : "", join(terms, ", "),
                       vector ? "}" : "", statement.substr(rest));
}

std::string nudgeAdditions(std::string_view ptx, double sign) {
    std::string nudged;
    int count = 0;
    for (std::size_t end = ptx.find(';'); end != npos; end = ptx.find(';')) {
        // Two sums that are subtracted must not be off by the same.
        const std::string statement = nudgeStatement(ptx.substr(0, end), sign * (1 + 0.5 * (count % 3)));
        const bool isChanged = statement.size() != end;
        count += isChanged ? 1 : 0;
        (nudged += statement) += isChanged ? "" : ";";
        ptx.remove_prefix(end + 1);
    }
    return nudged.append(ptx);
}

/// The worst case for terms of one sign, of which an edit may add one for each thread or for each number of an input.
double relativeLimit(const Run& run, const BufferSpec& sums) {
    constexpr std::uint64_t warpSize = 32;
    const KernelLaunch& launch = run.plan().calls.front().launch;
    std::uint64_t terms = launch.grid.volume() * launch.block.volume();
    for (const BufferSpec& buffer : run.plan().buffers)
        terms = std::max(terms, buffer.elementCount() * buffer.element.lanes.size());
    if (const Profile* profile = run.profile()) {
        const Counts counts = profile->total();
        terms = std::max(terms, warpSize * (counts.globalAtomics.requests + counts.sharedAtomics.requests));
    }
    int precision = precisionOf(Scalar::F64);
    for (const Lane& lane : sums.element.lanes)
        precision = std::min(precision, isFloating(lane.scalar) ? precisionOf(lane.scalar) : precision);
    // A GPU does not count the additions of a loop. Beyond a half, a sum has lost all meaning.
    return std::clamp(std::ldexp(static_cast<double>(terms), -precision), run.profile() != nullptr ? 1e-3 : 1e-2, 0.5);
}

} // namespace

std::map<std::string, Tolerance> measureReordering(Replay& replay, Variation variation) {
    std::map<std::string, Tolerance> limits;
    // What is made of a sum can jump, when the sum moves one way or the other.
    for (const double sign : variation == Variation::Derived ? std::vector{1.0, -1.0} : std::vector{1.0}) {
        const std::optional<Run> run = replay.runInstead(nudgeAdditions(replay.ptx(), sign));
        if (!run || run->checks.empty())
            return {};
        for (const BufferCheck& check : run->checks) {
            const BufferSpec& buffer = run->plan().buffers.at(check.buffer);
            if (check.worst && !std::isfinite(check.worst->error))
                return {};
            if (!buffer.element.hasFloats())
                continue;
            Tolerance& limit = limits[check.name];
            limit = {relativeLimit(*run, buffer), std::max(limit.absolute.value_or(0), 2 * check.largestError)};
        }
    }
    return limits;
}

} // namespace kp
