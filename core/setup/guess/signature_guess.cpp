#include "core/setup/guess/signature_guess.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/expr/expression.h"
#include "core/ptx/parameter_uses.h"
#include "core/setup/signature.h"

#include <algorithm>

namespace kp {
namespace {

std::string spellingOf(Scalar scalar) {
    using enum Scalar;
    constexpr auto spellings = std::to_array<std::pair<Scalar, const char*>>({{I8, "char"},
                                                                              {I16, "short"},
                                                                              {I32, "int"},
                                                                              {I64, "long long"},
                                                                              {F16, "half"},
                                                                              {F32, "float"},
                                                                              {F64, "double"}});
    const auto* found =
        std::find_if(spellings.begin(), spellings.end(), [&](auto& each) { return each.first == scalar; });
    return std::string(found != spellings.end() ? found->second : nameOf(scalar));
}

std::optional<Type> typeOfSize(std::string_view spelling, std::uint64_t bytes) {
    try {
        Type type = parseParameter(spelling).type;
        return type.size == bytes ? std::optional(std::move(type)) : std::nullopt;
    } catch (const Error&) { // A type of the program's own.
        return std::nullopt;
    }
}

std::string spellingByUse(const Type& sized, const ParameterUse* use) {
    if (sized.kind != TypeKind::Scalar)
        return fmt::format("byte[{}]", sized.size);
    if (use != nullptr && use->isAddress)
        return (use->isWrittenThrough || !use->scalar ? "" : "const ") + spellingOf(use->scalar.value_or(Scalar::F32)) +
               '*';
    if (isFloating(sized.scalar))
        return spellingOf(sized.scalar);
    if (use != nullptr && use->scalar)
        return spellingOf(*use->scalar);
    if (use == nullptr && sized.size == sizeof(std::uint64_t))
        return "float*";
    return spellingOf(integerOfSize(sized.size, true).value_or(sized.scalar));
}

/// "float const*" and "Params" from "void fill(float const*, Params)". None unless there is one for each parameter.
std::vector<std::string> mangledTypesOf(const Kernel& kernel) {
    const std::string name = demangle(kernel.symbol);
    const std::size_t head = withoutParameterList(name).size();
    if (head == name.size())
        return {};
    const auto types = splitParameters(std::string_view(name).substr(head + 1, name.size() - head - 2));
    return types.size() == kernel.parameters.size() ? std::vector<std::string>(types.begin(), types.end())
                                                    : std::vector<std::string>();
}

void guess(Kernel& kernel, std::span<const ParameterUse> uses) {
    const std::vector<std::string> mangled = mangledTypesOf(kernel);
    bool hasSize = false;
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
        Parameter& parameter = kernel.parameters[index];
        const std::uint64_t bytes = parameter.type.size;
        const ParameterUse* use = index < uses.size() ? &uses[index] : nullptr;
        auto type = mangled.empty() ? std::nullopt : typeOfSize(mangled[index], bytes);
        if (!type && !mangled.empty() && mangled[index].ends_with('*'))
            type = typeOfSize("void*", bytes);
        if (!type)
            type = typeOfSize(spellingByUse(parameter.type, use), bytes);
        parameter.type = type.value_or(parameter.type);
        const bool isInteger = parameter.type.kind == TypeKind::Scalar && !isFloating(parameter.type.scalar);
        if (isInteger && bytes >= 4 && !std::exchange(hasSize, true))
            parameter.name = "n";
    }
}

std::map<std::string, std::vector<ParameterUse>> usesByEntry(std::string_view ptx) {
    std::map<std::string, std::vector<ParameterUse>> uses;
    try {
        for (const ptx::Function& function : ptx::parse(ptx).functions) {
            if (function.isEntry)
                uses[function.name] = parameterUsesOf(function);
        }
    } catch (const Error&) { // A driver may know PTX that the parser does not; the sizes then have to do.
        uses.clear();
    }
    return uses;
}

} // namespace

void guessParameters(std::span<Kernel> kernels, std::string_view ptx) {
    auto uses = usesByEntry(ptx);
    for (Kernel& kernel : kernels)
        guess(kernel, uses[kernel.symbol]);
}

} // namespace kp
