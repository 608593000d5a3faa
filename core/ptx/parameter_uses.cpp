#include "core/ptx/parameter_uses.h"

#include "core/base/text.h"

#include <algorithm>
#include <unordered_map>

namespace kp {
namespace {

using ptx::Instruction;
using ptx::Operand;

std::optional<Scalar> floatingNamed(std::string_view type) {
    using enum Scalar;
    for (const auto& [name, scalar] : {std::pair{"f16", F16}, {"bf16", BF16}, {"f32", F32}, {"f64", F64}}) {
        if (type.starts_with(name))
            return scalar;
    }
    return std::nullopt;
}

std::string_view typeOf(const Instruction& instruction) {
    return instruction.modifiers.empty() ? std::string_view() : instruction.modifiers.back();
}

class UseReader {
public:
    explicit UseReader(const ptx::Function& entry) : m_uses(entry.parameters.size()) {
        for (std::size_t index = 0; index < entry.parameters.size(); ++index) {
            m_parameters.emplace(entry.parameters[index].name, index);
            m_uses[index].isAddress = entry.parameters[index].isPointer;
        }
        // Newer compilers load and store everything as plain bits, so only the arithmetic shows what is floating.
        for (const auto step : {&UseReader::noteFloatingRegisters, &UseReader::follow}) {
            for (const ptx::Statement& statement : entry.body) {
                const auto* instruction = std::get_if<Instruction>(&statement);
                if (instruction != nullptr && instruction->operands.size() >= 2)
                    (this->*step)(*instruction);
            }
        }
    }

    std::vector<ParameterUse> uses() const { return m_uses; }

private:
    void noteFloatingRegisters(const Instruction& instruction) {
        const bool converts = instruction.opcode == "cvt" && instruction.modifiers.size() >= 2;
        for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
            const auto floating =
                floatingNamed(converts && index == 0 ? instruction.modifiers.rbegin()[1] : typeOf(instruction));
            if (floating && instruction.operands[index].kind == Operand::Kind::Name)
                m_floating.emplace(instruction.operands[index].name, *floating);
        }
    }

    std::optional<Scalar> floatingMovedBy(const Instruction& instruction, const Operand& value) const {
        const auto known = m_floating.find(value.parts.empty() ? value.name : value.parts.front().name);
        return known != m_floating.end() ? known->second : floatingNamed(typeOf(instruction));
    }

    void follow(const Instruction& instruction) {
        const std::string& opcode = instruction.opcode;
        const std::vector<Operand>& operands = instruction.operands;
        const auto parameter = m_parameters.find(operands[1].name);
        if (opcode == "ld" && parameter != m_parameters.end()) {
            m_uses[parameter->second].scalar = floatingMovedBy(instruction, operands[0]);
            m_origins[operands[0].name] = parameter->second;
        } else if (opcode == "mov" || opcode == "cvta" || opcode == "add" || opcode == "mad") {
            inherit(instruction);
        } else if (opcode == "ld" || opcode == "ldu" || opcode == "atom") {
            noteAccess(instruction, operands[1], operands[0]);
        } else if (opcode == "st" || opcode == "red") {
            noteAccess(instruction, operands[0], operands[1]);
        }
    }

    /// Of two terms that both come from parameters, the one known to be an address wins, or else the first.
    void inherit(const Instruction& instruction) {
        const std::vector<std::string>& modifiers = instruction.modifiers;
        if (!typeOf(instruction).ends_with("64") && std::count(modifiers.begin(), modifiers.end(), "wide") == 0)
            return;
        std::optional<std::size_t> origin;
        for (std::size_t index = instruction.opcode == "mad" ? 3 : 1; index < instruction.operands.size(); ++index) {
            const auto found = m_origins.find(instruction.operands[index].name);
            if (found != m_origins.end() && (!origin || m_uses[found->second].isAddress))
                origin = found->second;
        }
        if (!origin)
            return;
        m_origins[instruction.operands[0].name] = *origin;
        m_uses[*origin].isAddress = m_uses[*origin].isAddress || instruction.opcode == "cvta";
    }

    void noteAccess(const Instruction& instruction, const Operand& address, const Operand& value) {
        const auto origin = m_origins.find(address.name);
        const std::string_view type = typeOf(instruction);
        if (origin == m_origins.end() || type.empty())
            return;
        ParameterUse& use = m_uses[origin->second];
        use.isAddress = true;
        use.isWrittenThrough = use.isWrittenThrough || !instruction.opcode.starts_with("ld");
        if (!use.scalar)
            use.scalar = floatingMovedBy(instruction, value);
        const std::uint64_t bytes = parseUnsigned(type.substr(1)).value_or(0) / 8;
        if (!use.scalar)
            use.scalar = integerOfSize(bytes, bytes > 1);
    }

    std::vector<ParameterUse> m_uses;
    std::unordered_map<std::string_view, std::size_t> m_parameters;
    std::unordered_map<std::string_view, std::size_t> m_origins; ///< For a register, the parameter that it comes from.
    std::unordered_map<std::string_view, Scalar> m_floating;
};

} // namespace

std::vector<ParameterUse> parameterUsesOf(const ptx::Function& entry) {
    return UseReader(entry).uses();
}

} // namespace kp
