#include "core/ptx/instruction.h"

#include "core/ptx/constant.h"

#include <algorithm>

namespace kp::ptx {
namespace {

using Kind = Operand::Kind;

bool isSymbol(std::string_view token) {
    return isName(token) && !isNamedConstant(token);
}

class OperandReader {
public:
    OperandReader(Reader& reader, std::string_view opcode)
        : m_reader(reader), m_isCall(opcode == "call"), m_takesAddresses(opcode == "mov" || opcode == "cvta") {}

    /// Through `end`.
    std::vector<Operand> takeAll(std::string_view end) {
        std::vector<Operand> operands;
        if (m_reader.accept(end))
            return operands;
        const Reader::Nesting nesting(m_reader);
        operands.reserve(3);
        do
            operands.push_back(takePairOrSingle());
        while (m_reader.accept(","));
        m_reader.expect(end);
        return operands;
    }

private:
    Operand takePairOrSingle() {
        Operand first = takeSingle();
        if (!m_reader.accept("|"))
            return first;
        return {.kind = Kind::Pair, .parts = {std::move(first), takeSingle()}};
    }

    Operand takeSingle() {
        m_reader.countItem();
        if (m_reader.accept("_"))
            return {.kind = Kind::Sink};
        const std::string_view token = m_reader.peek();
        if (isSymbol(token))
            return takeSymbol();
        if (m_reader.accept("["))
            return takeAddress();
        if (m_reader.accept("{"))
            return {.kind = Kind::Vector, .parts = takeAll("}")};
        if (m_isCall && m_reader.accept("("))
            return {.kind = Kind::List, .parts = takeAll(")")};
        // Only vmad has a minus before a register.
        if ((token == "!" || token == "-") && isSymbol(m_reader.peekSecond())) {
            m_reader.take();
            return {.name = std::string(m_reader.take()), .isNegated = true};
        }
        const Constant value = takeConstant(m_reader);
        return {.kind = value.kind, .bits = value.bits};
    }

    Operand takeSymbol() {
        Operand operand{.name = std::string(m_reader.take())};
        if (m_reader.accept("[")) {
            operand.kind = m_takesAddresses ? Kind::Name : Kind::Address;
            operand.bits = m_reader.elementBytesOf(operand.name) * takeInteger(m_reader);
            m_reader.expect("]");
        }
        operand.bits += takeOffset(m_reader);
        return operand;
    }

    Operand takeAddress() {
        Operand address{.kind = Kind::Address};
        if (isSymbol(m_reader.peek()))
            address = takeSymbol();
        else
            address.bits = takeInteger(m_reader);
        address.kind = Kind::Address;
        if (m_reader.accept(","))
            address.parts = takeAll("]");
        else
            m_reader.expect("]");
        m_reader.accept(".unified");
        return address;
    }

    Reader& m_reader;
    bool m_isCall;
    bool m_takesAddresses;
};

void splitSpelling(std::string_view spelling, Instruction& instruction) {
    std::size_t dot = spelling.find('.');
    instruction.opcode = spelling.substr(0, dot);
    instruction.modifiers.reserve(std::count(spelling.begin(), spelling.end(), '.'));
    while (dot != std::string_view::npos) {
        spelling.remove_prefix(dot + 1);
        dot = spelling.find('.');
        instruction.modifiers.emplace_back(spelling.substr(0, dot));
    }
}

} // namespace

Instruction takeInstruction(Reader& reader) {
    Instruction instruction{.ptxLine = reader.line()};
    if (reader.accept("@")) {
        const bool isNegated = reader.accept("!");
        instruction.guard = Operand{.name = std::string(reader.takeName()), .isNegated = isNegated};
    }
    if (!isName(reader.peek()) || reader.peek().starts_with('%'))
        throw reader.unexpected("an instruction");
    splitSpelling(reader.take(), instruction);
    while (isDirective(reader.peek()))
        instruction.modifiers.emplace_back(reader.take().substr(1));
    instruction.operands = OperandReader(reader, instruction.opcode).takeAll(";");
    return instruction;
}

} // namespace kp::ptx
