#pragma once

#include "core/expr/expression.h"
#include "core/project/project.h"
#include <cstdint>
#include <string>
#include <vector>

namespace kp {

/// What a swept name stands for.
enum class SweepRole { Define, TemplateArgument, Block, Variable, Argument };

constexpr auto enumNames(SweepRole /*tag*/) {
    using enum SweepRole;
    return EnumNames<SweepRole, 5>{{{Define, "define"},
                                    {TemplateArgument, "template-argument"},
                                    {Block, "block"},
                                    {Variable, "variable"},
                                    {Argument, "argument"}}};
}

inline constexpr std::string_view blockSweepName = "block";

struct Sweep {
    std::string name;
    std::vector<std::string> values;
    SweepRole role = SweepRole::Define;
    bool isSize = false; ///< It changes the problem, so each of its values has a winner of its own.
};

/// One candidate: for each sweep, the place of its value.
using SweepPoint = std::vector<std::uint32_t>;
using Config = std::vector<NamedText>;

/// Reads lists whose items are values or ranges, such as `8, 32..128:32, 256..1024:*2`. Throws Error.
std::vector<Sweep> parseSweeps(const TuningSetup& setup);

Config configOf(std::span<const Sweep> sweeps, const SweepPoint& choice);
/// "TILE=16 UNROLL=4".
std::string describeConfig(const Config& config);
/// Nothing for a value such as `float` or `16x16`.
std::optional<Number> numberIn(std::string_view value);
/// "16, 8" from "16x8".
std::string blockTextOf(std::string_view value);

std::uint64_t countCombinations(std::span<const Sweep> sweeps);

/// The combinations that meet every restriction, with the last sweep changing fastest. A restriction can use the
/// swept names and the texts in `around`. Throws Error for a bad one, where nothing is left, and past the limits.
std::vector<SweepPoint> listCandidates(std::span<const Sweep> sweeps, std::span<const std::string> restrictions,
                                       const std::vector<NamedText>& around);

} // namespace kp
