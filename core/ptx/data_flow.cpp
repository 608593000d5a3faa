#include "core/ptx/data_flow.h"

#include "core/base/text.h"
#include "core/ptx/lexer.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

namespace kp {
namespace {

/// A bit for each thing that a register's value is made from: these registers, then data, then the parameters.
using Sources = std::uint64_t;

constexpr std::array<std::string_view, 9> indexRegisters{"%nctaid.x", "%nctaid.y", "%nctaid.z", "%ctaid.x", "%ctaid.y",
                                                         "%ctaid.z",  "%tid.x",    "%tid.y",    "%tid.z"};
constexpr Sources fromGridSize = 0b111;
constexpr Sources fromData = Sources{1} << indexRegisters.size();
constexpr std::size_t firstParameterBit = indexRegisters.size() + 1;
constexpr std::size_t parameterBits = 64 - firstParameterBit;

class FlowReader {
public:
    explicit FlowReader(std::string_view body) : m_words(body) {
        for (std::size_t bit = 0; bit < indexRegisters.size(); ++bit)
            nodeOf(indexRegisters.at(bit)).sources = Sources{1} << bit;
    }

    DataFlow read() {
        while (!m_words.peek().empty())
            readStatement();
        spread();
        DataFlow flow{.ignoresData = !m_hasCalls && ((m_addresses.sources | m_branches.sources) & fromData) == 0};
        Sources bounds = 0;
        for (const Node* condition : m_loopConditions)
            bounds |= (condition->sources & (fromGridSize | fromData)) == 0 ? condition->sources : 0;
        for (std::size_t parameter = 0; parameter < parameterBits; ++parameter) {
            if ((bounds >> (firstParameterBit + parameter) & 1U) != 0)
                flow.loopParameters.push_back(parameter);
            if ((m_loadAddresses.sources >> (firstParameterBit + parameter) & 1U) != 0)
                flow.loadedParameters.push_back(parameter);
        }
        std::vector<std::string_view> indices;
        for (std::size_t bit = 0; bit < indexRegisters.size(); ++bit) {
            if ((m_addresses.sources >> bit & 1U) != 0)
                indices.push_back(indexRegisters.at(bit));
        }
        if (!m_hasCalls && !indices.empty())
            flow.addressIndices = std::move(indices);
        return flow;
    }

private:
    struct Node {
        Sources sources = 0;
        std::vector<Node*> users;
    };

    Node& nodeOf(std::string_view name) { return m_registers[name]; }

    void readStatement() {
        const std::uint32_t line = m_words.line();
        const std::string_view word = m_words.take();
        if (ptx::isDirective(word)) { // One such as .loc has no semicolon.
            while (!m_words.peek().empty() && m_words.line() == line && m_words.take() != ";") {
            }
        } else if (word == "@") {
            m_words.accept("!");
            Node& guard = nodeOf(m_words.take());
            guard.users.push_back(&m_branches);
            if (m_words.peek().starts_with("bra") && m_labels.contains(m_words.peekSecond()))
                m_loopConditions.push_back(&guard);
        } else if (m_words.accept(":")) {
            m_labels.insert(word);
        } else if (ptx::isName(word)) {
            readOperands(word);
        }
    }

    void readOperands(std::string_view opcode) {
        std::vector<Node*> results;
        Sources own = contains(opcode, ".f") || contains(opcode, ".bf") ? fromData : 0;
        bool isResult = true;
        bool isAddress = false;
        bool isInBraces = false;
        bool callsLibrary = false;
        for (auto word = m_words.take(); !word.empty() && word != ";"; word = m_words.take()) {
            isAddress = word == "[" || (isAddress && word != "]");
            isInBraces = word == "{" || (isInBraces && word != "}");
            isResult = isResult && !isAddress && (word != "," || isInBraces);
            callsLibrary = callsLibrary || word == "vprintf" || word == "__assertfail";
            if (!ptx::isName(word))
                continue;
            if (isResult) {
                results.push_back(&nodeOf(word));
            } else if (isAddress) {
                own |= opcode.starts_with("mbarrier.") ? 0 : sourceAt(word); // Its phase is no data.
                nodeOf(word).users.push_back(&m_addresses);

                if (opcode.starts_with("ld."))
                    nodeOf(word).users.push_back(&m_loadAddresses);
            } else {
                std::ranges::copy(results, std::back_inserter(nodeOf(word).users));
            }
        }
        for (Node* result : results)
            result->sources |= own;
        m_hasCalls = m_hasCalls || (opcode.starts_with("call") && !callsLibrary) || opcode.starts_with("brx");
    }

    /// Of what is loaded from the address.
    static Sources sourceAt(std::string_view address) {
        const auto parameter =
            contains(address, "_param_") ? parseUnsigned(address.substr(address.rfind('_') + 1)) : std::nullopt;
        return parameter && *parameter < parameterBits ? Sources{1} << (firstParameterBit + *parameter) : fromData;
    }

    /// A node is visited again only when it has gained a bit, so the time is linear.
    void spread() {
        std::vector<Node*> pending;
        for (auto& [name, node] : m_registers)
            pending.push_back(&node);
        while (!pending.empty()) {
            const Node* node = pending.back();
            pending.pop_back();
            for (Node* user : node->users) {
                if ((node->sources & ~user->sources) != 0)
                    pending.push_back(user);
                user->sources |= node->sources;
            }
        }
    }

    ptx::Lexer m_words;
    std::unordered_map<std::string_view, Node> m_registers;
    std::unordered_set<std::string_view> m_labels;
    Node m_addresses;

    Node m_loadAddresses;
    Node m_branches;
    std::vector<const Node*> m_loopConditions;
    bool m_hasCalls = false;
};

} // namespace

DataFlow readDataFlow(std::string_view body) {
    return FlowReader(body).read();
}

} // namespace kp
