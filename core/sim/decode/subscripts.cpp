#include "core/sim/decode/subscripts.h"

#include "core/base/text.h"
#include "core/sim/decode/function_builder.h"

namespace kp::sim {

namespace {

/// A place in an object of a known type, as far as the address has been worked out.
struct TypedAddress {
    const Type* type = nullptr;
    std::string name;
    std::int64_t offset = 0;
    bool isUnbounded = false; ///< It is a pointer to any number of such objects.
    bool isInner = false;     ///< A subscript has led to it.
    std::vector<Subscript> subscripts;
};

class SubscriptFinder {
public:
    SubscriptFinder(const DescribedCode& code, FunctionBuilder& builder)
        : m_code(code), m_builder(builder), m_variables(builder.program().program().source.variables) {}

    std::vector<Subscript> follow(std::size_t index) {
        const ptx::Instruction& text = *m_code.instructions[index];
        if (isAmong(text.opcode, {"ld", "st"}) && text.operands.size() >= 2)
            return subscriptsOf(text.operands[text.opcode == "ld" ? 1 : 0]);
        if (text.operands.size() < 2)
            return {};
        const std::string& result = text.operands[0].name;
        const bool endsInLiteral = text.operands.size() == 3 && text.operands[2].kind == ptx::Operand::Kind::Integer;
        std::optional<TypedAddress> address;
        if (const auto variable = m_code.addressed[index])
            address = TypedAddress{&m_variables[*variable].type, m_variables[*variable].name};
        else if (isAmong(text.opcode, {"cvt", "cvta"}))
            address = addressIn(text.operands[1].name);
        else if (text.opcode == "add" && text.operands.size() == 3 && (address = addressIn(text.operands[1].name)))
            address = endsInLiteral ? moved(*address, text.operands[2].bits) : indexed(*address, text.operands[2].name);
        else if (endsInLiteral && isAmong(text.opcode, {"shl", "mul"}))
            m_strides[result] =
                text.opcode == "mul" ? text.operands[2].bits : std::uint64_t{1} << (text.operands[2].bits % 64);
        if (address && !m_code.variables.contains(result))
            m_addresses[result] = std::move(*address);
        else
            m_addresses.erase(result);
        return {};
    }

private:
    std::optional<TypedAddress> addressIn(const std::string& name) const {
        if (const auto known = m_addresses.find(name); known != m_addresses.end())
            return known->second;
        const auto held = m_code.variables.find(name);
        if (held == m_code.variables.end() || m_variables[held->second].type.kind != TypeKind::Pointer)
            return std::nullopt;
        const SourceVariable& pointer = m_variables[held->second];
        return TypedAddress{.type = &pointer.type.element(), .name = pointer.name, .isUnbounded = true};
    }

    static TypedAddress moved(TypedAddress address, std::uint64_t bytes) {
        address.offset += static_cast<std::int64_t>(bytes);
        return address;
    }

    /// Goes down through members and constant subscripts to the first array whose elements have the index's stride.
    std::optional<TypedAddress> indexed(TypedAddress address, const std::string& index) const {
        const auto scaled = m_strides.find(index);
        const std::uint64_t stride = scaled != m_strides.end() ? scaled->second : 1;
        const auto symbol = m_builder.lookUp(index);
        const auto* held = symbol ? std::get_if<RegisterSymbol>(&*symbol) : nullptr;
        if (held == nullptr || !held->operand.isWide || address.type->size == 0 || address.offset < 0)
            return std::nullopt;
        const auto enter = [&](const Type& element) {
            address.isInner = address.isInner || static_cast<std::uint64_t>(address.offset) >= element.size;
            address.offset %= static_cast<std::int64_t>(element.size);
            address.type = &element;
        };
        if (std::exchange(address.isUnbounded, false)) {
            enter(*address.type);
            address.name += "[...]";
            if (address.type->size == stride) {
                address.isInner = true;
                return address;
            }
        }
        for (bool isMember = false;;) {
            const Type& type = *address.type;
            if (type.kind == TypeKind::Array && type.element().size > 0) {
                const bool isMatch = type.element().size == stride;
                // One element is how C declares a member of any length.
                if (isMatch && (address.isInner || isMember) && type.count > 1)
                    address.subscripts.push_back(
                        {held->operand, address.offset, stride, type.count,
                         isMember ? address.name : "a row of " + address.name.substr(0, address.name.find('['))});
                enter(type.element());
                address.name += "[...]";
                address.isInner = address.isInner || isMatch;
                isMember = false;
                if (isMatch)
                    return address;
                continue;
            }
            const auto member = std::ranges::find_if(type.members, [&](const Member& each) {
                return static_cast<std::uint64_t>(address.offset) - each.offset < each.type.size;
            });
            if (type.kind != TypeKind::Struct || !type.unions.empty() || member == type.members.end())
                return std::nullopt;
            address.offset -= static_cast<std::int64_t>(member->offset);
            address.type = &member->type;
            address.name += '.' + member->name;
            isMember = true;
        }
    }

    /// An address that has left its element again is pointer arithmetic, in which one index proves nothing.
    std::vector<Subscript> subscriptsOf(const ptx::Operand& operand) const {
        const auto known = m_addresses.find(operand.name);
        if (known == m_addresses.end() ||
            static_cast<std::uint64_t>(known->second.offset) + operand.bits >= known->second.type->size)
            return {};
        return known->second.subscripts;
    }

    const DescribedCode& m_code;
    FunctionBuilder& m_builder;
    const std::vector<SourceVariable>& m_variables;
    std::unordered_map<std::string_view, TypedAddress> m_addresses;
    std::unordered_map<std::string_view, std::uint64_t> m_strides; ///< Of the registers that hold a scaled index.
};

} // namespace

void findSubscripts(const DescribedCode& code, FunctionBuilder& builder, std::span<SourceStatement> statements) {
    SubscriptFinder finder(code, builder);
    for (std::size_t index = 0; index < statements.size(); ++index)
        statements[index].subscripts = finder.follow(index);
}

} // namespace kp::sim
