#include "core/setup/variable_buffers.h"

#include "core/base/text.h"
#include "core/setup/launch_scope.h"

#include <algorithm>

namespace kp {
namespace {

BufferSpec asCompiled(const DeviceVariable& variable) {
    BufferSpec spec{.name = variable.name, .fill = Fill::Initial};
    const Type* element = &variable.type;
    for (; element->kind == TypeKind::Array; element = &element->element())
        spec.shape.push_back(element->count);
    if (spec.shape.empty())
        spec.shape = {1};
    spec.element = ElementType::of(*element);
    return spec;
}

BufferSpec withValues(BufferSpec spec, std::string_view text, const BufferContext& context) {
    if (describesBuffer(text)) {
        BufferSpec made = parseBufferSpec(spec.name, spec.element, text, context);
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

void addVariableBuffers(const Kernel& kernel, const std::vector<NamedText>& given, const BufferContext& context,
                        std::vector<BufferSpec>& buffers) {
    for (const DeviceVariable& variable : settableVariables(kernel)) {
        const std::string* text = findText(given, variable.name);
        const bool isGiven = text != nullptr && !trim(*text).empty();
        try {
            BufferSpec spec = isGiven ? withValues(asCompiled(variable), *text, context) : asCompiled(variable);
            spec.symbol = variable.symbol;
            if (std::ranges::count(buffers, spec.name, &BufferSpec::name) > 0)
                spec.name.insert(0, "device.");
            if (variable.type.size > 0)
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
