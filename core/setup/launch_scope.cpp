#include "core/setup/launch_scope.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/setup/linked_buffers.h"
#include "core/setup/signature.h"
#include "core/setup/variable_buffers.h"

#include <algorithm>

namespace kp {
namespace {

/// What `bits(...)` holds; nothing for any other text.
std::optional<std::string_view> operandOfBits(std::string_view text) {
    const auto call = splitCall(text);
    return call && call->function == "bits" && call->operands.size() == 1 ? std::optional(call->operands.front())
                                                                          : std::nullopt;
}

} // namespace

/// Marks something as being evaluated, to catch a definition that needs itself.
class LaunchScope::Visit {
public:
    Visit(LaunchScope& scope, std::string what) : m_stack(scope.m_inProgress) {
        if (std::find(m_stack.begin(), m_stack.end(), what) != m_stack.end())
            throw badInput("The value of {} depends on itself.", what);
        if (m_stack.size() == limits::variableChain)
            throw badInput("Values refer to one another beyond the limit of {} steps.", limits::variableChain);
        m_stack.push_back(std::move(what));
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { m_stack.pop_back(); }

private:
    std::vector<std::string>& m_stack;
};

Number LaunchScope::evaluate(std::string_view text) {
    return Expression(text).evaluate([this](const std::string& name) { return lookUp(name); });
}

Number LaunchScope::variable(const NamedText& variable) {
    return inField(SetupField::Variable, variable.name, [&] {
        if (!isIdentifier(variable.name))
            throw badInput("A name has letters, digits and '_', and does not start with a digit.");
        const Visit visit(*this, "variable " + variable.name);
        return evaluate(variable.text);
    });
}

Number LaunchScope::argument(const ArgumentSlot& slot, const Type& type, std::string_view text) {
    if (operandOfBits(text)) {
        std::array<std::uint8_t, sizeof(Int128)> bytes{};
        store(slot, type, text, bytes.data());
        return loadScalar(type.scalar, bytes.data());
    }
    return inField(SetupField::Argument, slot.path, [&] {
        const Visit visit(*this, "argument " + slot.path);
        std::vector<std::string> enumerators;
        for (const Enumerator& enumerator : type.enumerators)
            enumerators.push_back(enumerator.name);
        const Number value = Expression(text).evaluate([&](const std::string& name) {
            const auto named = std::find(enumerators.begin(), enumerators.end(), name.substr(name.rfind(':') + 1));
            if (named != enumerators.end())
                return std::optional(Number::integer(type.enumerators[named - enumerators.begin()].value));
            auto other =
                name == slot.path && findText(m_setup.variables, name) == nullptr ? lookUpDefine(name) : lookUp(name);
            if (!other && !enumerators.empty())
                throw badInput("{} has no {}. It has {}.", type.name, quote(name), join(enumerators, ", "));
            return other;
        });
        // The compiler does not say whether an enum is signed, so either reading of its bits will do.
        const bool isEnum = type.kind == TypeKind::Enum;
        requireRepresentable(isEnum ? integerOfSize(type.size, value.toDouble() < 0).value_or(type.scalar)
                                    : type.scalar,
                             value, slot.bitWidth);
        const auto whole = isFloating(type.scalar) ? std::nullopt : value.toWhole();
        return whole ? Number::integer(*whole) : Number::real(value.toDouble());
    });
}

void LaunchScope::store(const ArgumentSlot& slot, const Type& type, std::string_view text, std::uint8_t* target) {
    const auto bits = operandOfBits(text);
    if (!bits)
        return storeScalar(type.scalar, argument(slot, type, text), target);
    const Scalar integer = integerOfSize(type.size, type.size == sizeof(Int128)).value();
    storeScalar(integer, argument(slot, Type::ofScalar(integer, type.name), *bits), target);
}

Type LaunchScope::typeNamed(std::string_view name) const {
    const std::string plain = castNameOf({.name = std::string(name)});
    if (plain == "void")
        return {.name = plain};
    for (const ArgumentSlot& slot : m_slots) {
        if (const Type* found = findTypeWithin(slot.type, plain))
            return *found;
    }
    for (const DeviceVariable& variable : m_around.variables) {
        if (const Type* found = findTypeWithin(variable.type, plain))
            return *found;
    }
    try {
        return parseParameter(plain).type;
    } catch (const Error&) {
        throw badInput("{} is no built-in type, and no parameter or device variable leads to it.", quote(plain));
    }
}

Dim3 LaunchScope::dimensions(SetupField field) {
    if (const auto known = m_dimensions.find(field); known != m_dimensions.end())
        return known->second;
    return m_dimensions[field] = inField(field, "", [&] {
               const bool isGrid = field == SetupField::Grid;
               const bool isBlock = field == SetupField::Block;
               const Visit visit(*this, isGrid ? "the grid" : (isBlock ? "the block" : "the cluster"));
               const std::string& text = isGrid ? m_setup.grid : (isBlock ? m_setup.block : m_setup.cluster);
               const auto parts = splitList(insideBrackets(text, '(').value_or(text));
               if (parts.empty() || parts.size() > 3)
                   throw badInput("Give one to three sizes, as X[, Y[, Z]].");
               std::array<std::uint32_t, 3> sizes{1, 1, 1};
               for (std::size_t axis = 0; axis < parts.size(); ++axis) {
                   const Number size = evaluate(parts[axis]);
                   const Int128 whole = size.toWhole().value_or(0);
                   if (whole < 1 || whole > UINT32_MAX)
                       throw badInput("A size must be a whole number from 1 to 2**32 - 1, but is {}.", size.toString());
                   sizes.at(axis) = static_cast<std::uint32_t>(whole);
               }
               return Dim3{sizes[0], sizes[1], sizes[2]};
           });
}

const std::string& LaunchScope::textOf(const ArgumentSlot& slot) const {
    const std::string* text = findText(m_setup.arguments, slot.path);
    if (text == nullptr) {
        throw SetupError(SetupField::Argument, slot.path,
                         slot.kind() == ArgumentKind::TensorMap
                             ? "A tensor map cannot be guessed. Describe it, as in tensormap(rand(256, 256), box=(32, "
                               "32), swizzle=128)."
                             : "A value is needed.");
    }
    return *text;
}

const ArgumentSlot* LaunchScope::findSlot(std::string_view path) const {
    const auto slot = std::find_if(m_slots.begin(), m_slots.end(), [&](const auto& each) { return each.path == path; });
    return slot == m_slots.end() ? nullptr : &*slot;
}

const ArgumentSlot* LaunchScope::slotNamedBy(const ArgumentSlot& pointer) const {
    const std::string text = bufferTextOf(pointer);
    const ArgumentSlot* named = findSlot(text);
    return named != nullptr && kindOf(*named) != ArgumentKind::Scalar && findEarlier(text) == nullptr ? named : nullptr;
}

const ArgumentSlot* LaunchScope::bufferOwner(const ArgumentSlot& pointer) const {
    const ArgumentSlot* owner = &pointer;
    for (std::size_t steps = 0; steps <= m_slots.size(); ++steps) {
        const std::string text = bufferTextOf(*owner);
        if (isAmong(text, {"null", "nullptr", "NULL"}) ||
            (splitCast(pointerTextOf(*owner)) && !text.empty() && isDigit(text.front())))
            return nullptr;
        const ArgumentSlot* named = slotNamedBy(*owner);
        if (named == nullptr)
            return owner;
        owner = named;
    }
    throw SetupError(SetupField::Argument, pointer.path, "The buffers name one another in a circle.");
}

std::int64_t LaunchScope::offsetOf(const ArgumentSlot& pointer) {
    return inField(SetupField::Argument, pointer.path, [&] {
        const Visit visit(*this, "pointer " + pointer.path);
        const auto wrapped = [&](std::string_view number) {
            const Number value = evaluate(number);
            if (!value.toWhole() || *value.toWhole() > UINT64_MAX || *value.toWhole() < INT64_MIN)
                throw badInput("An address or an offset must be a whole number of 64 bits, but is {}.",
                               value.toString());
            return static_cast<std::uint64_t>(*value.toWhole());
        };
        const ArgumentSlot* named = slotNamedBy(pointer);
        auto bytes = static_cast<std::uint64_t>(named != nullptr ? offsetOf(*named) : 0);
        const std::string text = pointerTextOf(pointer);
        if (const auto cast = splitCast(text)) {
            if (!cast->operand.empty() && isDigit(cast->operand.front()))
                bytes += wrapped(cast->operand);
            bytes +=
                wrapped(fmt::format("0 {}", cast->offset)) * std::max<std::uint64_t>(typeNamed(cast->type).size, 1);
        }
        return static_cast<std::int64_t>(bytes);
    });
}

const BufferSpec& LaunchScope::buffer(const ArgumentSlot& owner) {
    if (const auto known = m_buffers.find(owner.path); known != m_buffers.end())
        return known->second;
    return m_buffers[owner.path] = inField(SetupField::Argument, owner.path, [&] {
               const Visit visit(*this, "buffer " + owner.path);
               const std::string text = bufferTextOf(owner);
               if (const BufferSpec* earlier = findEarlier(text))
                   return *earlier;
               const std::string whole = pointerTextOf(owner);
               const auto cast = splitCast(whole);
               if (auto variable = cast ? bufferOfVariableNamed(text, m_around.variables) : std::nullopt)
                   return *variable;
               const bool isTaken = findEarlier(owner.path) != nullptr;
               const std::string name = isTaken ? fmt::format("step{}.{}", m_around.step + 1, owner.path) : owner.path;
               if (const auto texture = textureOf(owner))
                   return parseBufferSpec(name, texelTypeOf(*texture, m_around.traits, context()), text, context());
               const auto map = tensorMapOf(owner);
               const Type& pointer = map ? pointerTypeOf(map->element.value_or(TensorElement::F32)) : owner.type;
               const Type element = cast ? typeNamed(cast->type) : pointer.element();
               // Without the cast, it could as well mean NumPy's sum.
               const std::string withCast = fmt::format("({}*){}", castNameOf(element), text);
               if (const auto meant = splitCast(withCast);
                   meant && !meant->offset.empty() &&
                   (splitCall(meant->operand) || findSlot(meant->operand) != nullptr))
                   throw badInput("To point into a buffer, write {}. To add to its values, use fromfunction().",
                                  withCast);
               return parseBufferSpec(name, elementOfBuffer(m_setup, name, element), text, context());
           });
}

BufferContext LaunchScope::context() {
    return {m_setup.seed, [this](const std::string& name) { return lookUp(name); }, m_around.folder};
}

std::optional<TextureText> LaunchScope::textureOf(const ArgumentSlot& slot) const {
    if (slot.type.kind != TypeKind::Scalar || slot.type.scalar != Scalar::U64 || splitCast(textOf(slot)))
        return std::nullopt;
    return inField(SetupField::Argument, slot.path, [&] { return parseTexture(textOf(slot), slot.type); });
}

std::optional<TensorMapText> LaunchScope::tensorMapOf(const ArgumentSlot& slot) const {
    return inField(SetupField::Argument, slot.path, [&] {
        std::optional<TensorMapText> map = parseTensorMap(textOf(slot));
        const bool isPointer = slot.type.kind == TypeKind::Pointer;
        if (map && !isPointer && slot.type.size != TensorMap::encodedBytes)
            throw badInput("A {} cannot be given a tensor map.", slot.type.name);
        if (!map && !isPointer && slot.kind() == ArgumentKind::TensorMap)
            throw badInput("A tensor map is described as in tensormap(rand(256, 256), box=(32, 32), swizzle=128).");
        return map;
    });
}

ArgumentKind LaunchScope::kindOf(const ArgumentSlot& slot) const {
    if (tensorMapOf(slot))
        return ArgumentKind::TensorMap;
    if (slot.type.kind == TypeKind::Pointer || (slot.canHoldAddress() && splitCast(textOf(slot))))
        return ArgumentKind::Buffer;
    return textureOf(slot) ? ArgumentKind::Texture : ArgumentKind::Scalar;
}

std::string LaunchScope::pointerTextOf(const ArgumentSlot& slot) const {
    const auto map = tensorMapOf(slot);
    return map ? map->buffer : textOf(slot);
}

std::string LaunchScope::bufferTextOf(const ArgumentSlot& slot) const {
    const std::string text = pointerTextOf(slot);
    if (const auto cast = splitCast(text))
        return std::string(cast->operand);
    const auto texture = textureOf(slot);
    return texture ? texture->buffer : std::string(trim(text));
}

const BufferSpec* LaunchScope::findEarlier(std::string_view name) const {
    const std::vector<BufferSpec>& all = m_around.earlier;
    const auto found = std::find_if(all.begin(), all.end(), [&](const BufferSpec& each) { return each.name == name; });
    return found == all.end() ? nullptr : &*found;
}

std::optional<Number> LaunchScope::lookUp(const std::string& name) {
    if (const auto known = m_values.find(name); known != m_values.end())
        return known->second;
    std::optional<Number> value;
    if (const std::string* text = findText(m_setup.variables, name))
        value = variable({name, *text});
    else if (const ArgumentSlot* slot = findSlot(name); slot != nullptr && slot->type.isNumeric())
        value = argument(*slot, slot->type, textOf(*slot));
    else
        value = contains(name, ".") ? lookUpProperty(name) : lookUpDefine(name);
    if (value)
        m_values[name] = *value;
    return value;
}

std::optional<Number> LaunchScope::lookUpProperty(const std::string& name) {
    const std::string owner = name.substr(0, name.rfind('.'));
    const std::string property = name.substr(owner.size() + 1);
    if ((owner == "blockDim" || owner == "gridDim") && (property == "x" || property == "y" || property == "z"))
        return Number::integer(
            dimensions(owner == "gridDim" ? SetupField::Grid : SetupField::Block)[property[0] - 'x']);
    const bool isAxis = property.starts_with("shape[") && property.ends_with(']');
    const BufferSpec* spec = findEarlier(owner);
    const ArgumentSlot* slot = findSlot(owner);
    if ((spec == nullptr && (slot == nullptr || kindOf(*slot) == ArgumentKind::Scalar)) ||
        (property != "size" && property != "bytes" && !isAxis))
        return std::nullopt;
    if (spec == nullptr) {
        const ArgumentSlot* source = bufferOwner(*slot);
        if (source == nullptr)
            return Number::integer(0);
        spec = &buffer(*source);
    }
    if (!isAxis)
        return Number::integer(property == "size" ? spec->elementCount() : spec->bytes());
    const auto axis = parseUnsigned(property.substr(6, property.size() - 7));
    if (!axis || *axis >= spec->shape.size())
        throw badInput("There is no {}: {} is {}.", name, owner, spec->description());
    return Number::integer(spec->shape[*axis]);
}

std::optional<Number> LaunchScope::lookUpDefine(const std::string& name) {
    const auto define =
        std::find_if(m_defines.rbegin(), m_defines.rend(), [&](const Define& each) { return each.name == name; });
    if (define == m_defines.rend())
        return std::nullopt;
    const Visit visit(*this, "define " + name);
    m_usedDefines.insert(name);
    const std::string text = define->value.value_or("1");
    try {
        return evaluate(text);
    } catch (const Error& error) {
        throw badInput("The define {} is {}, which is not a number. {}", name, quote(text), error.what());
    }
}

} // namespace kp
