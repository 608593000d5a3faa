#pragma once

#include "core/data/element_type.h"
#include "core/setup/argument_slots.h"

#include <map>

namespace kp {

/// What an allocation is taken to be an array of.
struct MemoryLayout {
    const Type* type = nullptr; ///< Null for plain bytes.
    ElementType element;        ///< With lanes for its pointers.
    /// By their offsets in the element: its pointers, and its texture and surface objects.
    std::map<std::uint64_t, const Type*> handles;
    std::vector<bool> pointerWords; ///< As pointerWordsOf().

    /// "(float*)", or "(void*)" for bytes.
    std::string cast() const;
    /// The type of the pointer or the object at that offset in an allocation, or null.
    const Type* handleAt(std::uint64_t offset) const;
    /// Whether memory of the other layout can be taken for this one and lose nothing, as float4 can for float.
    bool standsFor(const MemoryLayout& other) const;
};

/// The layouts of the types that a kernel leads to, as a project's casts can name them.
class MemoryLayouts {
public:
    /// The kernel must outlive it.
    explicit MemoryLayouts(const Kernel& kernel);
    MemoryLayouts(const MemoryLayouts&) = delete;
    MemoryLayouts& operator=(const MemoryLayouts&) = delete;

    const std::vector<ArgumentSlot>& arguments() const { return m_arguments; }
    const MemoryLayout& bytes() const { return m_bytes; }
    /// For a part of arguments() or of the kernel's variables. An array has its element's, and a type that no buffer
    /// can have gets bytes().
    const MemoryLayout& of(const Type& type);

private:
    const Type* typeNamed(std::string_view name) const;
    const MemoryLayout& make(const Type& type);

    const Kernel& m_kernel;
    std::vector<ArgumentSlot> m_arguments;
    MemoryLayout m_bytes;
    std::map<std::string, MemoryLayout> m_byName;
    std::map<const Type*, const MemoryLayout*> m_known;
};

} // namespace kp
