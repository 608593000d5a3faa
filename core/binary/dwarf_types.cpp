#include "core/binary/dwarf_types.h"

#include "core/base/text.h"
#include "core/binary/demangle.h"

#include <dwarf.h>

#include <algorithm>
#include <fmt/format.h>

namespace kp {
namespace {

std::optional<std::uint64_t> numberAttribute(Dwarf_Die entry, unsigned name) {
    Dwarf_Attribute attribute;
    if (dwarf_attr_integrate(&entry, name, &attribute) == nullptr)
        return std::nullopt;
    Dwarf_Word value = 0;
    if (dwarf_formudata(&attribute, &value) == 0)
        return value;
    // DWARF 2 gives a member's offset as a one-step expression.
    Dwarf_Op* steps = nullptr;
    std::size_t stepCount = 0;
    if (dwarf_getlocation(&attribute, &steps, &stepCount) == 0 && stepCount == 1)
        return steps->number;
    return std::nullopt;
}

std::string typeName(Dwarf_Die entry) {
    return demangle(textAttribute(entry, DW_AT_name));
}

/// NVRTC makes it explicit.
bool isPadding(std::string_view member) {
    return member.starts_with("__nv_no_debug_dummy");
}

Type opaque(std::string name, std::uint64_t size) {
    return {.name = std::move(name), .size = size};
}

Type readBaseType(Dwarf_Die entry, std::uint64_t size) {
    const auto encoding = numberAttribute(entry, DW_AT_encoding).value_or(0);
    const bool isSigned = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    std::optional<Scalar> scalar = integerOfSize(size, isSigned);
    std::string name = typeName(entry);
    if (encoding == DW_ATE_boolean)
        scalar = Scalar::Bool;
    else if (encoding == DW_ATE_float)
        scalar = size == 4 ? std::optional(Scalar::F32) : (size == 8 ? std::optional(Scalar::F64) : std::nullopt);
    else if (size == sizeof(Int128))
        name = isSigned ? "__int128" : "unsigned __int128";
    return scalar ? Type::ofScalar(*scalar, name) : opaque(name, size);
}

Type readEnum(Dwarf_Die entry, std::uint64_t size) {
    Type type{.kind = TypeKind::Enum, .name = typeName(entry), .size = size};
    for (const Dwarf_Die& child : childrenOf(entry)) {
        const std::string name = typeName(child);
        const auto value = static_cast<std::int64_t>(numberAttribute(child, DW_AT_const_value).value_or(0));
        type.enumerators.push_back({name.substr(name.rfind(':') + 1), value});
    }
    // NVRTC does not record the underlying type, so take the one that holds the enumerators.
    const Int128 signedLimit = rangeOf(integerOfSize(size, true).value_or(Scalar::I64)).highest;
    const bool needsUnsigned = std::any_of(type.enumerators.begin(), type.enumerators.end(),
                                           [&](const Enumerator& each) { return each.value > signedLimit; });
    const auto scalar = integerOfSize(size, !needsUnsigned);
    type.scalar = scalar.value_or(Scalar::U8);
    return scalar ? type : opaque(type.name, size);
}

/// CuTe keeps a tuple as a chain of `first_` and `rest_`, in which a constant takes no place.
std::vector<Member> elementsOfTuple(std::vector<Member> link) {
    std::vector<Member> elements;
    for (std::uint64_t index = 0, offset = 0; !link.empty(); ++index) {
        if (const auto first = std::ranges::find(link, "first_", &Member::name); first != link.end())
            elements.push_back({fmt::format("[{}]", index), std::move(first->type), offset + first->offset});
        const auto rest = std::ranges::find(link, "rest_", &Member::name);
        offset += rest != link.end() ? rest->offset : 0;
        link = rest != link.end() ? std::vector(std::move(rest->type.members)) : std::vector<Member>();
    }
    return elements;
}

class TypeReader {
public:
    Type typeOf(Dwarf_Die owner) {
        Dwarf_Attribute attribute;
        Dwarf_Die entry;
        if (dwarf_formref_die(dwarf_attr_integrate(&owner, DW_AT_type, &attribute), &entry) == nullptr)
            return opaque("void", 0);
        const auto size = numberAttribute(entry, DW_AT_byte_size).value_or(0);
        if (m_depth >= deepestNesting)
            return opaque(typeName(entry), size);
        ++m_depth;
        Type type = read(entry, size);
        --m_depth;
        return type;
    }

private:
    static constexpr int deepestNesting = 100;
    static constexpr int mostLinkedStructs = 64;

    Type read(Dwarf_Die entry, std::uint64_t size) {
        switch (dwarf_tag(&entry)) {
        case DW_TAG_base_type:
            return readBaseType(entry, size);
        case DW_TAG_enumeration_type:
            return readEnum(entry, size);
        case DW_TAG_typedef:
            return readTypedef(entry);
        case DW_TAG_const_type:
            return readConst(entry);
        case DW_TAG_volatile_type:
        case DW_TAG_restrict_type:
            return typeOf(entry);
        case DW_TAG_pointer_type:
        case DW_TAG_reference_type:
        case DW_TAG_rvalue_reference_type:
            return readPointer(entry);
        case DW_TAG_array_type:
            return readArray(entry);
        case DW_TAG_structure_type:
        case DW_TAG_class_type:
        case DW_TAG_union_type:
            return readStruct(entry, size);
        case DW_TAG_subroutine_type:
            return opaque("function", 0);
        default:
            return opaque(typeName(entry), size);
        }
    }

    Type readTypedef(Dwarf_Die entry) {
        Type type = typeOf(entry);
        if (std::string name = typeName(entry); !name.empty())
            type.name = std::move(name);
        return type;
    }

    /// A pointer's own constness says nothing about its buffer, and is left out.
    Type readConst(Dwarf_Die entry) {
        Type type = typeOf(entry);
        if (type.kind != TypeKind::Pointer && !type.name.starts_with("const ")) {
            type.isConst = true;
            type.name.insert(0, "const ");
        }
        return type;
    }

    Type readPointer(Dwarf_Die entry) {
        ++m_pointersFollowed;
        Type element = typeOf(entry);
        --m_pointersFollowed;
        return Type::pointerTo(std::move(element));
    }

    Type readArray(Dwarf_Die entry) {
        Type type = typeOf(entry);
        std::vector<Dwarf_Die> extents = childrenOf(entry);
        std::reverse(extents.begin(), extents.end());
        for (const Dwarf_Die& extent : extents) {
            const auto last = numberAttribute(extent, DW_AT_upper_bound);
            type = Type::arrayOf(std::move(type), numberAttribute(extent, DW_AT_count).value_or(last ? *last + 1 : 0));
        }
        return type;
    }

    Type readStruct(Dwarf_Die entry, std::uint64_t size) {
        std::string name = typeName(entry);
        if (auto number = Type::ofLibraryFloat(name); number && (size == 0 || size == number->size))
            return std::move(*number);
        // Only a recorded launch has data beyond a second pointer, and a web of linked types can be vast. A type that
        // links to itself is read twice, since its typedef may have hidden the name that the link goes by.
        const bool isFarEnough = m_structsRead > mostLinkedStructs || std::ranges::count(m_openStructs, entry.addr) > 1;
        // NVRTC gives no size and no members for a struct that the code only points to.
        if ((m_pointersFollowed > 1 && isFarEnough) || size == 0)
            return opaque(name, size);
        ++m_structsRead;
        m_openStructs.push_back(entry.addr);

        Type type{.kind = TypeKind::Struct, .name = std::move(name), .size = size};
        for (Dwarf_Die& child : childrenOf(entry)) {
            const bool isField = dwarf_tag(&child) == DW_TAG_member && dwarf_hasattr(&child, DW_AT_declaration) == 0;
            if (isField && dwarf_tag(&entry) == DW_TAG_union_type && !type.members.empty()) {
                if (isPadding(textAttribute(child, DW_AT_name)))
                    continue;
                type.unions = {{0, size}};
                break;
            }
            if (isField || dwarf_tag(&child) == DW_TAG_inheritance)
                addMember(type, child);
        }
        m_openStructs.pop_back();
        if (contains(type.name, "tuple<") && !type.members.empty() &&
            isAmong(type.members.front().name, {"first_", "rest_"}))
            type.members = elementsOfTuple(std::move(type.members));
        return type;
    }

    void addMember(Type& owner, Dwarf_Die entry) {
        Member member{.name = textAttribute(entry, DW_AT_name),
                      .type = typeOf(entry),
                      .offset = numberAttribute(entry, DW_AT_data_member_location).value_or(0)};
        if (const auto width = numberAttribute(entry, DW_AT_bit_size)) {
            // DWARF 2 counts from the top of the storage unit; DWARF 4 from the start of the struct.
            const auto unitBits = numberAttribute(entry, DW_AT_byte_size).value_or(member.type.size) * 8;
            const auto fromTop = numberAttribute(entry, DW_AT_bit_offset).value_or(0);
            const auto firstBit =
                numberAttribute(entry, DW_AT_data_bit_offset).value_or(member.offset * 8 + unitBits - fromTop - *width);
            member.offset = firstBit / 8;
            member.bitOffset = static_cast<unsigned>(firstBit % 8);
            member.bitWidth = static_cast<unsigned>(*width);
        }
        // Bases, which NVRTC calls __b_NAME, and anonymous members give their fields to the owner.
        if (member.name.empty() || member.name.starts_with("__b_")) {
            for (Member& inner : member.type.members) {
                inner.offset += member.offset;
                owner.members.push_back(std::move(inner));
            }
            for (const UnionBytes& inner : member.type.unions)
                owner.unions.push_back({member.offset + inner.offset, inner.size});
        } else if (!isPadding(member.name)) {
            owner.members.push_back(std::move(member));
        }
    }

    int m_depth = 0;
    int m_pointersFollowed = 0;
    int m_structsRead = 0;
    std::vector<const void*> m_openStructs;
};

} // namespace

std::vector<Dwarf_Die> childrenOf(Dwarf_Die parent) {
    std::vector<Dwarf_Die> children;
    Dwarf_Die child;
    for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child))
        children.push_back(child);
    return children;
}

std::string textAttribute(Dwarf_Die entry, unsigned attribute) {
    Dwarf_Attribute found;
    const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, attribute, &found));
    return text != nullptr ? text : "";
}

Type readTypeOf(Dwarf_Die entry) {
    return TypeReader().typeOf(entry);
}

} // namespace kp
