#include "core/program/recording_types.h"

#include "core/device/relocation.h"
#include "core/setup/linked_buffers.h"
#include "core/setup/tensor_map_text.h"

namespace kp {
namespace {

void findHandles(const Type& type, std::uint64_t offset, std::map<std::uint64_t, const Type*>& handles) {
    if (type.kind == TypeKind::Pointer || isTextureType(type) || isSurfaceType(type)) {
        handles[offset] = &type;
    } else if (type.kind == TypeKind::Array) {
        const std::size_t before = handles.size();
        for (std::uint64_t index = 0; index < type.count && (index == 0 || handles.size() > before); ++index)
            findHandles(type.element(), offset + index * type.element().size, handles);
    } else {
        for (const Member& member : type.members)
            findHandles(member.type, offset + member.offset, handles);
    }
}

} // namespace

std::string MemoryLayout::cast() const {
    return fmt::format("({}*)", type != nullptr ? castNameOf(*type) : "void");
}

const Type* MemoryLayout::handleAt(std::uint64_t offset) const {
    const auto found = handles.find(offset % element.size);
    return found != handles.end() ? found->second : nullptr;
}

bool MemoryLayout::standsFor(const MemoryLayout& other) const {
    if (type == nullptr || other.type == nullptr || handles.size() != other.handles.size())
        return this == &other;
    if (handles.empty() && element.isUniform() && other.element.isUniform())
        return element.lanes.front().scalar == other.element.lanes.front().scalar;
    return element.size == other.element.size && element.lanes == other.element.lanes;
}

MemoryLayouts::MemoryLayouts(const Kernel& kernel)
    : m_kernel(kernel),
      m_arguments(argumentSlots(kernel)), m_bytes{.element = ElementType::of({}), .pointerWords = {true}} {}

const Type* MemoryLayouts::typeNamed(std::string_view name) const {
    for (const ArgumentSlot& slot : m_arguments) {
        if (const Type* found = findTypeWithin(slot.type, name))
            return found;
    }
    for (const DeviceVariable& variable : m_kernel.variables) {
        if (const Type* found = findTypeWithin(variable.type, name))
            return found;
    }
    for (const auto& [element, spelling] : enumNames(TensorElement())) {
        if (const Type& ofTensor = pointerTypeOf(element).element(); castNameOf(ofTensor) == name)
            return &ofTensor;
    }
    return nullptr;
}

const MemoryLayout& MemoryLayouts::make(const Type& type) {
    if (type.kind == TypeKind::Array)
        return of(type.element());
    const Type* named = typeNamed(castNameOf(type));
    if (named == nullptr || type.size == 0 || named->size != type.size)
        return m_bytes;
    try {
        MemoryLayout layout{named, elementWithPointers(*named)};
        // Debug information gives a type no namespace, so two can have one name.
        if (type.kind != TypeKind::Opaque && elementWithPointers(type).lanes != layout.element.lanes)
            return m_bytes;
        findHandles(*named, 0, layout.handles);
        layout.pointerWords = pointerWordsOf(layout.element);
        return m_byName.try_emplace(castNameOf(type), std::move(layout)).first->second;
    } catch (const Error&) { // It has too many numbers for an element.
        return m_bytes;
    }
}

const MemoryLayout& MemoryLayouts::of(const Type& type) {
    const MemoryLayout*& known = m_known[&type];
    if (known == nullptr)
        known = &make(type);
    return *known;
}

} // namespace kp
