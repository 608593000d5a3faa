#pragma once

#include "core/base/members.h"
#include "core/types/scalar.h"

#include <string>
#include <vector>

namespace kp {

enum class TypeKind {
    Opaque, ///< Only the size is known, and it may be 0: void, a function, a struct met again inside itself.
    Scalar,
    Enum,
    Pointer,
    Array,
    Struct,
};

constexpr auto enumNames(TypeKind /*tag*/) {
    return EnumNames<TypeKind, 6>{{{TypeKind::Opaque, "opaque"},
                                   {TypeKind::Scalar, "scalar"},
                                   {TypeKind::Enum, "enum"},
                                   {TypeKind::Pointer, "pointer"},
                                   {TypeKind::Array, "array"},
                                   {TypeKind::Struct, "struct"}}};
}

struct Enumerator {
    std::string name;
    std::int64_t value = 0;
};
KP_MEMBERS(Enumerator, name, value)

/// Bytes that several members share.
struct UnionBytes {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    bool operator==(const UnionBytes&) const = default;
};
KP_MEMBERS(UnionBytes, offset, size)

struct Member;

/// A C++ type as the compiler laid it out.
struct Type {
    TypeKind kind = TypeKind::Opaque;
    std::string name; ///< As a programmer writes it: "const float*".
    std::uint64_t size = 0;
    bool isConst = false;
    Scalar scalar = Scalar::U8;          ///< Scalar, Enum.
    std::vector<Enumerator> enumerators; ///< Enum.
    /// Struct: its fields, with those of its bases; of a union, the first. Pointer, Array: one, the element.
    std::vector<Member> members;
    std::uint64_t count = 0;        ///< Array.
    std::vector<UnionBytes> unions; ///< Struct: itself if it is a union, or else its anonymous ones.

    const Type& element() const;
    bool isNumeric() const { return kind == TypeKind::Scalar || kind == TypeKind::Enum; }

    static Type ofScalar(Scalar scalar, std::string name);
    /// A floating type that CUDA or CUTLASS wraps in a struct, such as `__half` or `__nv_fp8x4_e4m3`.
    static std::optional<Type> ofLibraryFloat(const std::string& name);
    static Type pointerTo(Type element);
    static Type arrayOf(Type element, std::uint64_t count);
};
KP_MEMBERS(Type, kind, name, size, isConst, scalar, enumerators, members, count, unions)

struct Member {
    std::string name;
    Type type;
    std::uint64_t offset = 0;
    unsigned bitOffset = 0; ///< Of a bit-field, from the lowest bit of the byte at `offset`.
    unsigned bitWidth = 0;  ///< 0 unless it is a bit-field.

    /// What follows its owner's name: ".x", or "[1]" for an element of a CuTe tuple.
    std::string suffix() const { return name.starts_with('[') ? name : '.' + name; }
};
KP_MEMBERS(Member, name, type, offset, bitOffset, bitWidth)

} // namespace kp
