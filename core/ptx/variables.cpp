#include "core/ptx/variables.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/ptx/constant.h"

#include <algorithm>
#include <array>
#include <bit>

namespace kp::ptx {
namespace {

constexpr std::uint32_t largestAlignment = 1U << 24U;

std::optional<Space> spaceNamed(std::string_view token) {
    static constexpr std::array<std::pair<std::string_view, Space>, 6> spaces{{{".reg", Space::Register},
                                                                               {".param", Space::Parameter},
                                                                               {".local", Space::Local},
                                                                               {".shared", Space::Shared},
                                                                               {".global", Space::Global},
                                                                               {".const", Space::Constant}}};
    for (const auto& [name, space] : spaces) {
        if (name == token.substr(0, token.find(':')))
            return space;
    }
    return std::nullopt;
}

unsigned vectorLengthNamed(std::string_view token) {
    return token == ".v2" || token == ".v4" || token == ".v8" ? token[2] - '0' : 0;
}

std::uint32_t elementBytesOf(const Variable& variable) {
    return variable.type.bytes() * variable.vectorLength;
}

std::uint32_t takeAlignment(Reader& reader) {
    const std::uint32_t alignment = takeCount(reader, "an alignment", largestAlignment);
    if (!std::has_single_bit(alignment))
        throw reader.problem(fmt::format("The alignment {} is not a power of two.", alignment));
    return alignment;
}

/// What follows .ptr describes the memory that a parameter points to, not the parameter.
void skipPointee(Reader& reader) {
    if (spaceNamed(reader.peek()))
        reader.take();
    if (reader.accept(".align"))
        takeAlignment(reader);
}

/// All that comes before the first name.
Variable takeSpecifiers(Reader& reader) {
    Variable variable;
    std::optional<Space> space;
    std::optional<Type> type;
    std::optional<std::uint32_t> alignment;
    while (isDirective(reader.peek())) {
        const std::string_view token = reader.peek();
        if (reader.accept(".align")) {
            alignment = takeAlignment(reader);
        } else if (reader.accept(".ptr")) {
            variable.isPointer = true;
            skipPointee(reader);
        } else if (vectorLengthNamed(token) != 0) {
            variable.vectorLength = vectorLengthNamed(reader.take());
        } else if (!space && spaceNamed(token)) {
            space = spaceNamed(reader.take());
        } else if (!type && typeNamed(token.substr(1))) {
            type = typeNamed(reader.take().substr(1));
        } else if (!skipAttribute(reader)) {
            break;
        }
    }
    if (!space || !type)
        throw reader.unexpected(space ? "a type" : "a state space");
    variable.space = *space;
    variable.type = *type;
    variable.alignment = alignment.value_or(elementBytesOf(variable));
    return variable;
}

/// Reads the values after a variable's `=`.
class InitialValues {
public:
    /// `extents` are the array's and then the vector's. The first is 0 where the values decide it.
    InitialValues(Reader& reader, Variable& variable, const std::vector<std::uint64_t>& extents)
        : m_reader(reader), m_variable(variable), m_sizes(extents.size() + 1, variable.type.bytes()) {
        for (std::size_t level = extents.size(); level-- > 0;)
            m_sizes[level] = extents[level] == 0 ? limits::bufferBytes : extents[level] * m_sizes[level + 1];
    }

    void take() {
        const std::uint64_t end = takeLevel(0, 0);
        if (m_variable.bytes == 0)
            m_variable.bytes = roundedUp(end, m_sizes[1]);
    }

private:
    static std::uint64_t roundedUp(std::uint64_t value, std::uint64_t unit) { return (value + unit - 1) / unit * unit; }

    /// Gives the offset after the last value.
    std::uint64_t takeLevel(std::size_t level, std::uint64_t start) {
        if (level + 1 == m_sizes.size())
            return takeScalar(start);
        const Reader::Nesting nesting(m_reader);
        m_reader.expect("{");
        std::uint64_t offset = start;
        while (!m_reader.accept("}")) {
            if (offset != start)
                m_reader.expect(",");
            // As in C, the inner braces may be left out.
            const bool isBraced = m_reader.peek() == "{";
            const std::uint64_t size = isBraced ? m_sizes[level + 1] : m_sizes.back();
            offset = roundedUp(offset, size);
            if (offset + size > start + m_sizes[level])
                throw m_reader.problem(fmt::format("{} has too many initial values.", quote(m_variable.name)));
            takeLevel(isBraced ? level + 1 : m_sizes.size() - 1, offset);
            offset += size;
        }
        return offset;
    }

    std::uint64_t takeScalar(std::uint64_t offset) {
        const unsigned bytes = m_variable.type.bytes();
        if (isNumber(m_reader.peek()) && m_reader.peekSecond() == "(")
            takeMaskedByte(offset);
        else if (isAddressNext())
            takeAddress({.offset = offset, .bytes = std::min(bytes, 8U)});
        else
            store(offset, encoded(takeConstant(m_reader)));
        return offset + bytes;
    }

    bool isAddressNext() const { return isName(m_reader.peek()) && !isNamedConstant(m_reader.peek()); }

    void takeMaskedByte(std::uint64_t offset) {
        const std::uint64_t mask = takeLiteral(m_reader).bits;
        const unsigned shift = mask == 0 ? 0 : std::countr_zero(mask);
        if (shift % 8 != 0 || mask >> shift != 0xFF)
            throw m_reader.problem("A mask must pick one whole byte, as 0xFF00 does.");
        m_reader.expect("(");
        if (isAddressNext())
            takeAddress({.offset = offset, .firstByte = shift / 8, .bytes = 1});
        else
            store(offset, (takeInteger(m_reader) & mask) >> shift);
        m_reader.expect(")");
    }

    void takeAddress(Relocation relocation) {
        m_reader.countItem();
        relocation.symbol = m_reader.take();
        relocation.isGeneric = relocation.symbol == "generic" && m_reader.accept("(");
        std::uint64_t addend = 0;
        if (relocation.isGeneric) {
            relocation.symbol = m_reader.takeName();
            addend = takeOffset(m_reader);
            m_reader.expect(")");
        }
        relocation.addend = static_cast<std::int64_t>(addend + takeOffset(m_reader));
        m_variable.relocations.push_back(std::move(relocation));
    }

    std::uint64_t encoded(const Constant& value) const {
        const Type type = m_variable.type;
        if (value.isInteger() && !type.isFloating())
            return value.bits;
        const bool holdsReal = (type.kind == TypeKind::Float && type.packed == 1) || type.kind == TypeKind::Bits;
        if (holdsReal && type.bits == 64)
            return std::bit_cast<std::uint64_t>(value.real());
        if (holdsReal && type.bits == 32) {
            const bool isExact = value.kind == Operand::Kind::Single;
            return isExact ? value.bits : std::bit_cast<std::uint32_t>(static_cast<float>(value.real()));
        }
        throw m_reader.problem(fmt::format("The initial value does not suit the type of {}.", quote(m_variable.name)));
    }

    void store(std::uint64_t offset, std::uint64_t bits) {
        Bytes& initial = m_variable.initial;
        const unsigned bytes = std::min(m_variable.type.bytes(), 8U);
        m_reader.countBytes(offset + bytes - initial.size());
        initial.resize(offset);
        for (unsigned index = 0; index < bytes; ++index)
            initial.push_back(static_cast<Bytes::value_type>(bits >> (8 * index)));
    }

    Reader& m_reader;
    Variable& m_variable;
    std::vector<std::uint64_t> m_sizes; ///< In bytes, of the whole and then of each smaller part, down to a scalar.
};

/// Reads `[4][8]` or `[]`, and sets the variable's size.
std::vector<std::uint64_t> takeExtents(Reader& reader, Variable& variable) {
    std::vector<std::uint64_t> extents;
    variable.bytes = elementBytesOf(variable);
    while (reader.accept("[")) {
        const std::uint64_t extent = reader.peek() == "]" ? 0 : takeInteger(reader);
        if (extent == 0 && !extents.empty())
            throw reader.problem(fmt::format("Only the first size of {} may be left out.", quote(variable.name)));
        if (extent > limits::bufferBytes / variable.bytes)
            throw reader.problem(
                fmt::format("{} is larger than {}.", quote(variable.name), formatBytes(limits::bufferBytes)));
        reader.expect("]");
        variable.bytes *= std::max<std::uint64_t>(extent, 1);
        extents.push_back(extent);
    }
    if (!extents.empty() && extents.front() == 0)
        variable.bytes = 0;
    return extents;
}

Variable takeDeclarator(Reader& reader, Variable variable) {
    reader.countItem();
    const std::string_view name = reader.takeName();
    variable.name = name;
    if (reader.accept("<")) {
        variable.rangeCount = takeCount(reader, "a register count", limits::ptxRegisterRange);
        reader.expect(">");
    }
    std::vector<std::uint64_t> extents = takeExtents(reader, variable);
    if (!extents.empty())
        reader.noteArray(name, elementBytesOf(variable));
    if (!reader.accept("="))
        return variable;

    if (variable.type.kind == TypeKind::Other) { // The fields of a texture or sampler.
        reader.expect("{");
        reader.skipThrough("}");
        return variable;
    }
    if (variable.vectorLength > 1)
        extents.push_back(variable.vectorLength);
    InitialValues(reader, variable, extents).take();
    return variable;
}

} // namespace

bool startsVariable(std::string_view token) {
    return token == ".align" || token == ".attribute" || spaceNamed(token);
}

std::vector<Variable> takeVariables(Reader& reader, bool isExternal) {
    Variable common = takeSpecifiers(reader);
    common.isExternal = isExternal;
    std::vector<Variable> variables;
    do
        variables.push_back(takeDeclarator(reader, common));
    while (reader.accept(","));
    reader.expect(";");
    return variables;
}

std::vector<Variable> takeParameters(Reader& reader) {
    std::vector<Variable> parameters;
    if (!reader.accept("(") || reader.accept(")"))
        return parameters;
    do
        parameters.push_back(takeDeclarator(reader, takeSpecifiers(reader)));
    while (reader.accept(","));
    reader.expect(")");
    return parameters;
}

bool skipAttribute(Reader& reader) {
    if (!reader.accept(".attribute"))
        return false;
    reader.expect("(");
    while (!reader.accept(")")) {
        if (reader.peek().empty())
            throw reader.unexpected("')'");
        if (reader.take() == "(")
            reader.skipThrough(")");
    }
    return true;
}

} // namespace kp::ptx
