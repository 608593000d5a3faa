#include "core/compile/adapt/host_facts.h"

#include "core/compile/kernel_list.h"
#include "core/expr/simplification.h"

#include <map>

namespace kp::adapt {
namespace {

/// What is written in terms of the template's parameters holds for every instance. The rest is only worth a try, and
/// not even that where it has the very number or type that differs.
LaunchSite siteBorrowedFrom(const Kernel& lender, const Kernel& borrower) {
    const std::vector<std::string> theirs = templateArgumentsOf(lender.name);
    const std::vector<std::string> own = templateArgumentsOf(borrower.name);
    std::vector<std::string> replacedNumbers;
    bool hasOtherType = false;
    for (std::size_t index = 0; index < std::min(theirs.size(), own.size()); ++index) {
        const auto number = constantValueOf(theirs[index]);
        if (theirs[index] != own[index] && number)
            replacedNumbers.push_back(number->toString());
        hasOtherType = hasOtherType || (theirs[index] != own[index] && !number);
    }
    const auto adopt = [&](SiteFormula& formula, bool mayBeConstant) {
        const auto isUsed = [&](const std::string& word) { return hasWord(formula.text, word); };
        if (formula.text == "1" || formula.text == "0")
            return;
        if (std::ranges::any_of(replacedNumbers, isUsed) || (!mayBeConstant && constantValueOf(formula.text)))
            formula = {};
        formula.isCertain = formula.isCertain && std::ranges::any_of(lender.templateParameters, isUsed);
    };
    LaunchSite site = lender.site.value();
    site.isBorrowed = true;
    for (SiteFormula& side : site.blockSides)
        adopt(side, true);
    for (SiteFormula& side : site.gridSides)
        adopt(side, replacedNumbers.empty());
    adopt(site.shared, replacedNumbers.empty());
    if (hasOtherType && site.shared.text != "0")
        site.shared = {};
    for (SiteArgument& argument : site.arguments)
        argument.bytes = hasOtherType ? SiteFormula() : argument.bytes;
    return site;
}

} // namespace

void addHostFacts(const ScannedSource& source, std::span<Kernel> kernels) {
    std::map<std::string, const Kernel*> launched;
    for (Kernel& kernel : kernels) {
        const std::string function = functionNameOf(kernel.name);
        kernel.variablesSetByHost = source.kernels.variablesSetByHost;
        for (const std::size_t index : source.declarations.named(function.substr(function.rfind(':') + 1))) {
            const scan::Declaration& declared = source.declarations[index];
            if (!declared.isKernel() || !declared.isTemplate || declared.body.empty() ||
                !kernel.templateParameters.empty())
                continue;
            for (const scan::TemplateParameter& parameter : templateParametersOf(source.code, declared))
                kernel.templateParameters.emplace_back(parameter.name);
        }
        if (kernel.site && namesTemplateInstance(kernel.name))
            launched.try_emplace(function, &kernel);
    }
    for (Kernel& kernel : kernels) {
        const auto lender = launched.find(functionNameOf(kernel.name));
        if (!kernel.site && lender != launched.end() && lender->second->parameters.size() == kernel.parameters.size())
            kernel.site = siteBorrowedFrom(*lender->second, kernel);
    }
}

} // namespace kp::adapt
