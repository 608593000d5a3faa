#include "core/setup/variable_buffers.h"

#include "core/base/text.h"
#include "core/setup/linked_buffers.h"

#include <algorithm>

namespace kp {
namespace {

BufferSpec asCompiled(const std::string& name, const Type& type, const LaunchSetup& setup) {
    BufferSpec spec{.name = name, .fill = Fill::Initial};
    const Type* element = &type;
    for (; element->kind == TypeKind::Array; element = &element->element())
        spec.shape.push_back(element->count);
    if (spec.shape.empty())
        spec.shape = {1};
    spec.element = elementOfBuffer(setup, name, *element);
    return spec;
}

/// Random data follows `variable`, the name without any prefix.
BufferSpec withValues(BufferSpec spec, const std::string& variable, std::string_view text,
                      const BufferContext& context) {
    if (describesBuffer(text)) {
        BufferSpec made = parseBufferSpec(variable, spec.element, text, context);
        made.name = spec.name;
        if (made.elementCount() != spec.elementCount())
            throw badInput("It is {}, but is given {}.", spec.description(), counted(made.elementCount(), "element"));
        if (made.fill != Fill::Formula) // Whose indices follow its own shape.
            made.shape = spec.shape;
        return made;
    }
    setListedValues(spec, text, context.lookup);
    const std::uint64_t scalars = spec.elementCount() * spec.element.lanes.size();
    if (spec.values.size() == scalars)
        return spec;
    if (spec.values.size() != 1)
        throw badInput("Give {}, or one for all, not {}.", counted(scalars, "value"), spec.values.size());
    for (const Lane& lane : spec.element.lanes)
        requireRepresentable(lane.scalar, spec.values.front());
    spec.fill = Fill::Constant;
    spec.first = std::exchange(spec.values, {}).front();
    return spec;
}

/// The variable as an array of the cast's type.
Type typeUnderCast(const DeviceVariable& variable, Type element) {
    if (element.size == 0)
        element = Type::ofScalar(Scalar::U8, "byte");
    if (variable.type.size % element.size != 0)
        throw badInput("Its {} are no whole number of {}.", counted(variable.type.size, "byte"), element.name);
    return Type::arrayOf(element, variable.type.size / element.size);
}

} // namespace

std::vector<DeviceVariable> settableVariables(const Kernel& kernel) {
    std::vector<DeviceVariable> variables = kernel.variables;
    std::erase_if(variables, [](const DeviceVariable& variable) {
        const Type* type = &variable.type;
        while (!type->isConst && type->kind == TypeKind::Array)
            type = &type->element();
        return type->isConst;
    });
    return variables;
}

std::optional<BufferSpec> bufferOfVariableNamed(std::string_view text, std::span<const DeviceVariable> variables) {
    if (!text.starts_with(variablePrefix))
        return std::nullopt;
    const std::string_view name = text.substr(variablePrefix.size());
    const auto variable = std::ranges::find(variables, name, &DeviceVariable::name);
    if (variable == variables.end())
        throw badInput("The source has no __constant__ or __device__ variable {} that is not const.", quote(name));
    return BufferSpec{.name = std::string(text),
                      .element = ElementType::packed(Scalar::U8),
                      .shape = {variable->type.size},
                      .fill = Fill::Initial,
                      .symbol = variable->symbol};
}

void addVariableBuffers(const Kernel& kernel, const LaunchSetup& setup, LaunchScope& scope,
                        std::vector<BufferSpec>& buffers) {
    for (const DeviceVariable& variable : settableVariables(kernel)) {
        const std::string* text = findText(setup.symbols, variable.name);
        const bool isGiven = text != nullptr && !trim(*text).empty();
        const bool isTaken = std::ranges::count(buffers, variable.name, &BufferSpec::name) > 0;
        try {
            const auto cast = isGiven ? splitCast(*text) : std::nullopt;
            if (cast && !cast->offset.empty())
                throw badInput("It takes contents, which can have no offset.");
            BufferSpec spec =
                asCompiled(fmt::format("{}{}", isTaken ? variablePrefix : "", variable.name),
                           cast ? typeUnderCast(variable, scope.typeNamed(cast->type)) : variable.type, setup);
            if (isGiven)
                spec = withValues(std::move(spec), variable.name, cast ? cast->operand : *text, scope.context());
            spec.symbol = variable.symbol;
            if (const auto pointedTo = std::ranges::find(buffers, spec.symbol, &BufferSpec::symbol);
                pointedTo != buffers.end())
                *pointedTo = std::move(spec);
            else if (variable.type.size > 0)
                buffers.push_back(std::move(spec));
        } catch (const SetupError&) {
            throw;
        } catch (const Error& error) {
            // One that cannot be shown, such as a huge struct, still works as the source has it.
            if (isGiven)
                throw SetupError(SetupField::Symbol, variable.name, error.what());
        }
    }
}

} // namespace kp
