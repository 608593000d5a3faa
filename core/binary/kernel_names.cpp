#include "core/binary/kernel_names.h"

#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/types/cute_names.h"

#include <fmt/format.h>

#include <map>

namespace kp {

namespace {

constexpr std::size_t longestName = 72;

/// The words round the first place at which `own` differs from the most alike of the others.
std::string differenceOf(const std::string& own, std::span<const std::string> all) {
    constexpr std::size_t reach = 20;
    std::size_t place = 0;
    for (const std::string& other : all) {
        if (other != own)
            place = std::max(place, static_cast<std::size_t>(std::ranges::mismatch(own, other).in1 - own.begin()));
    }
    std::size_t start = place - std::min(place, reach);
    while (start < place && start > 0 && (isIdentifierCharacter(own[start - 1]) || !isIdentifierCharacter(own[start])))
        ++start;
    std::size_t end = std::min(own.size(), place + reach);
    while (end < own.size() && isIdentifierCharacter(own[end]))
        ++end;
    return fmt::format("<…{}…>", own.substr(start, end - start));
}

/// Instances are numbered in the order of their names, which no edit to their code changes.
void shortenNames(std::span<Kernel> kernels) {
    std::map<std::string, std::vector<Kernel*>> families;
    for (Kernel& kernel : kernels)
        families[kernel.name.substr(0, kernel.name.find('<'))].push_back(&kernel);
    for (auto& [function, instances] : families) {
        std::ranges::sort(instances, {}, &Kernel::name);
        std::vector<std::string> names;
        for (const Kernel* kernel : instances)
            names.push_back(withCuteNotation(kernel->name));
        for (std::size_t index = 0; index < instances.size(); ++index) {
            Kernel& kernel = *instances[index];
            if (names[index].size() > longestName && contains(kernel.name, "<"))
                kernel.shortName = fmt::format("{}#{} {}", function, index + 1,
                                               instances.size() > 1 ? differenceOf(names[index], names) : "<…>");
            else if (names[index] != kernel.name)
                kernel.shortName = names[index];
        }
    }
}

} // namespace

void nameKernels(std::span<Kernel> kernels) {
    std::map<std::string, int> overloads;
    for (Kernel& kernel : kernels) {
        kernel.name = demangle(kernel.symbol);
        ++overloads[std::string(withoutParameterList(kernel.name))];
    }
    for (Kernel& kernel : kernels) {
        const std::string plain(withoutParameterList(kernel.name));
        if (overloads[plain] == 1)
            kernel.name = plain;
    }
    shortenNames(kernels);
}

std::vector<Kernel> kernelsOf(const PtxOutline& outline) {
    std::vector<Kernel> kernels;
    for (const PtxEntry& entry : outline.entries) {
        Kernel& kernel = kernels.emplace_back(Kernel{.symbol = entry.symbol, .traits = entry.traits});
        for (const Type& type : entry.parameterTypes)
            kernel.parameters.push_back({fmt::format("arg{}", kernel.parameters.size()), type});
    }
    nameKernels(kernels);
    return kernels;
}

} // namespace kp
