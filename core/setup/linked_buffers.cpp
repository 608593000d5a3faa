#include "core/setup/linked_buffers.h"

#include "core/base/text.h"
#include "core/device/relocation.h"

#include <algorithm>

namespace kp {
namespace {

Type withPointersAsIntegers(Type type) {
    if (type.kind == TypeKind::Pointer)
        return Type::ofScalar(Scalar::U64, type.name);
    for (Member& member : type.members)
        member.type = withPointersAsIntegers(std::move(member.type));
    return type;
}

void placeBuffer(BufferSpec& buffer, const Number& value, std::span<const BufferSpec> buffers) {
    const Int128 address = value.toWhole().value_or(0);
    if (address <= pointerMargin || address > INT64_MAX)
        throw badInput("It must be a whole number above {:#x} and below 2**63, but is {}.", pointerMargin,
                       value.toString());
    const auto start = static_cast<DeviceAddress>(address);
    for (const BufferSpec& other : buffers) {
        if (other.storedAddress != 0 && start <= other.storedAddress + other.bytes() &&
            other.storedAddress <= start + buffer.bytes())
            throw badInput("It would touch {}, so a pointer could belong to either.", other.name);
    }
    buffer.storedAddress = start;
}

} // namespace

std::string castNameOf(const Type& type) {
    constexpr std::string_view constant = "const ";
    return type.name.substr(type.name.starts_with(constant) ? constant.size() : 0);
}

const Type* findTypeWithin(const Type& type, std::string_view name) {
    if (type.kind != TypeKind::Opaque && castNameOf(type) == name)
        return &type;
    for (const Member& member : type.members) {
        if (const Type* found = findTypeWithin(member.type, name))
            return found;
    }
    return nullptr;
}

ElementType elementWithPointers(const Type& type) {
    return ElementType::of(withPointersAsIntegers(type));
}

ElementType elementOfBuffer(const LaunchSetup& setup, std::string_view name, const Type& type) {
    return std::ranges::count(splitList(setup.pointers), name) > 0 ? elementWithPointers(type) : ElementType::of(type);
}

std::vector<BufferSpec> planDeclaredBuffers(const LaunchSetup& setup, LaunchScope& scope) {
    std::vector<BufferSpec> buffers;
    for (const NamedText& declared : setup.buffers) {
        LaunchScope::inField(SetupField::Buffer, declared.name, [&] {
            const auto cast = splitCast(declared.text);
            if (!cast || !cast->offset.empty())
                throw badInput("Write its type and its contents, as in (float*)zeros(n).");
            buffers.push_back(parseBufferSpec(declared.name,
                                              elementOfBuffer(setup, declared.name, scope.typeNamed(cast->type)),
                                              cast->operand, scope.context()));
        });
    }
    return buffers;
}

void linkBuffers(const LaunchSetup& setup, LaunchScope& scope, std::span<BufferSpec> buffers) {
    LaunchScope::inField(SetupField::Pointers, "", [&] {
        for (const std::string_view name : splitList(setup.pointers))
            buffers[findBuffer(buffers, name)].holdsPointers = true;
    });
    for (const NamedText& address : setup.addresses) {
        LaunchScope::inField(SetupField::Address, address.name, [&] {
            placeBuffer(buffers[findBuffer(buffers, address.name)], scope.evaluate(address.text), buffers);
        });
    }
}

} // namespace kp
