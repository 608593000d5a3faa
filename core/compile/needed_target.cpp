#include "core/compile/needed_target.h"

#include "core/base/text.h"
#include "core/toolkit/cutlass.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace kp {
namespace {

struct SpecificInstruction {
    std::string_view start;
    int capability = 0; ///< The first that has it.
};

constexpr std::array<SpecificInstruction, 4> specificInstructions{
    {{"wgmma.", 90}, {"setmaxnreg.", 90}, {"tensormap.replace", 90}, {"tcgen05.", 100}}};

std::optional<Target> specificFormOf(const Target& target) {
    constexpr int firstWithOne = 90;
    if (target.variant != '\0' || target.capability < firstWithOne)
        return std::nullopt;
    return Target{target.capability, target.isPtx, 'a'};
}

bool isAboutTarget(const Diagnostic& error) {
    return error.severity == Severity::Error && contains(error.message, ".target");
}

} // namespace

std::optional<Target> specificTargetFor(const Diagnostic& error, const Target& target) {
    // A source may say so itself, in an #error or a static_assert, and libcu++ does by the name of a missing function.
    const std::string message = toLower(error.message);
    const bool isNamed =
        contains(message, fmt::format("{}a", target.capability)) || contains(message, "__cuda_arch_feat");
    return isAboutTarget(error) || (error.severity == Severity::Error && isNamed) ? specificFormOf(target)
                                                                                  : std::nullopt;
}

std::optional<Target> specificTargetFor(std::string_view ptx, const Target& target) {
    const auto isUsed = [&](const SpecificInstruction& each) {
        return each.capability <= target.capability && contains(ptx, each.start);
    };
    return std::ranges::any_of(specificInstructions, isUsed) ? specificFormOf(target) : std::nullopt;
}

std::optional<Target> specificTargetForCutlass(std::string_view source, std::string_view ptx, const Target& target) {
    const auto names = [&](std::string_view start) {
        return contains(source, fmt::format("{}{}", start, target.capability));
    };
    const bool isNamed = mentionsCutlass(source) &&
                         (names("SM") || names("Sm") || (target.capability == 90 && contains(source, "GMMA")));
    // PTX lists the bytes of a text.
    const std::string complaint =
        fmt::format("{}", fmt::join(asBytes(fmt::format("without CUTE_ARCH_MMA_SM{}A", target.capability)), ", "));
    return isNamed || contains(ptx, complaint) ? specificFormOf(target) : std::nullopt;
}

std::string describeChoiceOf(const Target& specific) {
    return fmt::format("The source needs {}, so it is built for that. Such code runs only on compute capability {}.{}.",
                       specific.name(), specific.capability / 10, specific.capability % 10);
}

void adviseOnTargets(std::vector<Diagnostic>& diagnostics) {
    for (Diagnostic& error : diagnostics) {
        const auto* instruction = std::ranges::find_if(specificInstructions, [&](const SpecificInstruction& each) {
            return isAboutTarget(error) && contains(error.message, each.start);
        });
        if (instruction != specificInstructions.end())
            error.message +=
                fmt::format(". It needs sm_{0}a: choose that target (--arch sm_{0}a)", instruction->capability);
    }
}

} // namespace kp
