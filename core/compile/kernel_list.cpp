#include "core/compile/kernel_list.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/binary/kernel_names.h"
#include "core/expr/expression.h"

#include <algorithm>
#include <functional>

namespace kp {
namespace {

std::string listNames(std::span<const Kernel* const> kernels) {
    constexpr std::size_t mostShown = 20;
    std::vector<std::string> names;
    for (const Kernel* kernel : kernels.first(std::min(kernels.size(), mostShown)))
        names.push_back(quote(kernel->label()));
    return join(names, ", ") + (kernels.size() > mostShown ? ", ..." : "");
}

/// "ns::scale<float,4>" also answers to "scale<float,4>", "ns::scale" and "scale".
bool answersTo(const std::string& fullName, const std::string& wanted) {
    const std::string plain(withoutParameterList(fullName));
    const std::array spellings{fullName, plain, plain.substr(0, plain.find('<'))};
    return std::any_of(spellings.begin(), spellings.end(),
                       [&](const std::string& name) { return name == wanted || name.ends_with("::" + wanted); });
}

const Kernel* onlyLaunchedAmong(std::span<const Kernel* const> kernels) {
    const Kernel* first = nullptr;
    for (const Kernel* kernel : kernels) {
        if (!kernel->site)
            continue;
        const bool isSibling = first == nullptr || (namesTemplateInstance(kernel->name) &&
                                                    functionNameOf(kernel->name) == functionNameOf(first->name));
        if (kernel->site->isBorrowed || !isSibling)
            return nullptr;
        first = first == nullptr || kernel->site->line < first->site->line ? kernel : first;
    }
    return first;
}

/// The same in every build, as the symbol of a static variable is not. Empty for the compiler's and the libraries'.
std::string usersVariableName(const std::string& symbol) {
    std::string name = demangle(symbol);
    if (name.starts_with("_INTERNAL_") && contains(name, "::"))
        name.erase(0, name.find("::") + 2);
    constexpr std::array foreign{
        "$",       "_", "cuda::", "cub::", "cute::", "cutlass::", "thrust::", "cooperative_groups::", "precalc_xorwow",
        "mrg32k3a"};
    const bool isForeign =
        std::any_of(foreign.begin(), foreign.end(), [&](const char* start) { return name.starts_with(start); });
    return isForeign || contains(name, "(") ? "" : name;
}

} // namespace

std::vector<Kernel> listKernels(const CompileOutput& output) {
    const auto resources = parseResources(output.log);
    std::vector<Kernel> kernels = kernelsOf(outlinePtx(output.ptx));
    for (Kernel& kernel : kernels) {
        if (const auto found = resources.find(kernel.symbol); found != resources.end())
            kernel.resources = found->second;
    }
    return kernels;
}

bool nameParameters(std::span<Kernel> kernels, const ParameterLists& lists) {
    const auto isSameSize = [](const Parameter& left, const Parameter& right) {
        return left.type.size == right.type.size;
    };
    bool areAllNamed = true;
    for (Kernel& kernel : kernels) {
        const auto list = lists.find(demangle(kernel.symbol));
        if (list != lists.end() && std::equal(list->second.begin(), list->second.end(), kernel.parameters.begin(),
                                              kernel.parameters.end(), isSameSize))
            kernel.parameters = list->second;
        else
            areAllNamed = areAllNamed && kernel.parameters.empty();
    }
    return areAllNamed;
}

bool nameVariables(CompileOutput& output, std::span<const DeviceVariable> typed) {
    constexpr std::size_t mostOffered = 32;
    const PtxOutline outline = outlinePtx(output.ptx);
    std::vector<DeviceVariable> variables;
    bool areAllTyped = true;
    for (const auto* symbols : {&outline.constantVariables, &outline.globalVariables}) {
        for (const std::string& symbol : *symbols) {
            const std::string name = usersVariableName(symbol);
            if (name.empty() || variables.size() == mostOffered)
                continue;
            const auto known = std::find_if(typed.begin(), typed.end(), [&](const DeviceVariable& each) {
                return usersVariableName(each.symbol) == name;
            });
            if (known != typed.end())
                variables.push_back({name, symbol, known->type});
            areAllTyped = areAllTyped && known != typed.end();
        }
    }
    for (Kernel& kernel : output.kernels)
        kernel.variables = variables;
    return areAllTyped || output.kernels.empty();
}

std::vector<DeviceVariable> variablesOf(std::span<const Kernel> kernels) {
    return kernels.empty() ? std::vector<DeviceVariable>() : kernels.front().variables;
}

ParameterLists parameterListsOf(std::span<const Kernel> kernels) {
    ParameterLists lists;
    for (const Kernel& kernel : kernels)
        lists[demangle(kernel.symbol)] = kernel.parameters;
    return lists;
}

bool isCalled(const Kernel& kernel, std::string_view name) {
    const auto isWanted = [wanted = withoutSpaces(name)](const std::string& each) {
        return withoutSpaces(each) == wanted;
    };
    return isWanted(kernel.symbol) || isWanted(kernel.name) || std::ranges::any_of(kernel.instanceNames, isWanted) ||
           (!kernel.shortName.empty() &&
            (isWanted(kernel.shortName) || isWanted(kernel.shortName.substr(0, kernel.shortName.find(" <…")))));
}

const Kernel& findKernel(std::span<const Kernel> kernels, std::string_view name) {
    if (kernels.empty()) {
        throw badInput("The source has no kernel to run. A kernel is a __global__ function; of a template, name an "
                       "instance such as 'scale<float, 4>'.");
    }
    const std::string wanted = withoutSpaces(name);
    std::vector<const Kernel*> all;
    std::vector<const Kernel*> near;
    for (const Kernel& kernel : kernels) {
        if (isCalled(kernel, name))
            return kernel;
        all.push_back(&kernel);
        if (wanted.empty() || answersTo(withoutSpaces(demangle(kernel.symbol)), wanted))
            near.push_back(&kernel);
    }
    if (near.size() == 1)
        return *near.front();
    if (near.empty())
        throw badInput("There is no kernel {}. The source has {}.", quote(name), listNames(all));
    if (const Kernel* launched = onlyLaunchedAmong(near))
        return *launched;
    throw badInput("Choose one kernel with --kernel: {}.", listNames(near));
}

bool namesTemplateInstance(std::string_view name) {
    // A cast picks among overloaded templates: (void (*)(float*))scale<float>.
    return contains(withoutParameterList(trim(name)), "<") && !contains(name, "#");
}

std::string functionNameOf(std::string_view name) {
    const std::string_view plain = withoutParameterList(name);
    return std::string(plain.substr(0, plain.find('<')));
}

std::vector<std::string> templateArgumentsOf(std::string_view name) {
    name = withoutParameterList(name);
    const std::size_t open = name.find('<');
    const std::size_t close = name.rfind('>');
    std::vector<std::string> arguments;
    if (open < close && close != npos) {
        for (const std::string_view argument : splitParameters(name.substr(open + 1, close - open - 1)))
            arguments.emplace_back(trim(argument));
    }
    return arguments;
}

const Kernel& likeliestKernel(std::span<const Kernel> kernels, std::string_view source) {
    return *std::ranges::max_element(kernels, {}, [&](const Kernel& kernel) {
        const std::string function = functionNameOf(kernel.name);
        const std::string name = function.substr(function.rfind(':') + 1);
        const bool prepares = contains(toLower(name), "warm") || toLower(name).starts_with("init");
        return std::tuple(hasWord(source, name), kernel.site && !kernel.site->isBorrowed, !prepares);
    });
}

} // namespace kp
