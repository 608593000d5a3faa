#include "core/analysis/listing/opcode_help.h"

#include "core/analysis/listing/listing.h"
#include "core/analysis/listing/opcode_tables.h"
#include "core/base/text.h"
#include "core/binary/demangle.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <unordered_map>

namespace kp {
namespace {

class Table {
public:
    explicit Table(std::string_view text) {
        for (const std::string_view line : splitLines(text)) {
            const std::size_t colon = line.find(": ");
            for (std::size_t start = 0; colon != npos && start < colon;) {
                const std::size_t end = std::min(line.find(' ', start), colon);
                m_meanings.emplace(line.substr(start, end - start), line.substr(colon + 2));
                start = end + 1;
            }
        }
    }

    /// Empty for a term that it lacks.
    std::string_view operator[](std::string_view term) const {
        const auto found = m_meanings.find(term);
        return found != m_meanings.end() ? found->second : std::string_view();
    }

private:
    std::unordered_map<std::string_view, std::string_view> m_meanings;
};

struct Glossary {
    explicit Glossary(const HelpTables& tables)
        : opcodes(tables.opcodes), modifiers(tables.modifiers), operands(tables.operands) {}

    Table opcodes;
    Table modifiers;
    Table operands;
};

const Glossary& glossary(AssemblyLanguage language) {
    static const Glossary ptx(ptxHelpTables);
    static const Glossary sass(sassHelpTables);
    return language == AssemblyLanguage::Ptx ? ptx : sass;
}

AssemblyLanguage languageOf(std::string_view word) {
    return !word.empty() && word.front() >= 'A' && word.front() <= 'Z' ? AssemblyLanguage::Sass : AssemblyLanguage::Ptx;
}

/// Most of SASS's arithmetic has a twin on the uniform datapath, whose name has a U in front.
std::string familyMeaning(const Table& table, std::string_view family) {
    if (!table[family].empty() || !family.starts_with('U') || table[family.substr(1)].empty())
        return std::string(table[family]);
    return fmt::format("{} This uniform form works once for the whole warp, on UR and UP registers.",
                       table[family.substr(1)]);
}

/// Those that hold numbers of their own: "m16n8k16", "16816", "64x128x16".
std::string shapeMeaning(std::string_view root, std::string_view modifier) {
    if (modifier.size() > 3 && modifier[0] == 'm' && isDigit(modifier[1]) && contains(modifier, "n"))
        return contains(modifier, "k") ? "an M×K matrix times a K×N one, with these sizes" : "M rows of N elements";
    if (root.ends_with("MMA") && modifier.size() > 2 && isDigit(modifier[0]) && isDigit(modifier.back()))
        return "the sizes M, N and K: an M×K matrix times a K×N one";
    return {};
}

std::string modifierMeaning(const Table& table, std::string_view root, std::string_view modifier) {
    const std::string_view twin = root.starts_with('U') ? root.substr(1) : root; // ULOP3 takes what LOP3 does.
    for (const std::string& term : {fmt::format("{}/{}", root, modifier), fmt::format("{}/{}", twin, modifier)}) {
        if (!table[term].empty())
            return std::string(table[term]);
    }
    return table[modifier].empty() ? shapeMeaning(root, modifier) : std::string(table[modifier]);
}

bool isOpcodeCharacter(char character) {
    return isIdentifierCharacter(character) || character == '%' || character == '.';
}

/// With its dotted parts, and PTX's "::".
std::string_view wordAt(std::string_view line, std::size_t column) {
    const auto isInWord = [&](std::size_t at) {
        const bool isScope =
            line[at] == ':' && (line.substr(at).starts_with("::") || line.substr(0, at).ends_with(':'));
        return isOpcodeCharacter(line[at]) || isScope;
    };
    if (column >= line.size() || !isInWord(column))
        return {};
    std::size_t start = column;
    std::size_t end = column;
    while (start > 0 && isInWord(start - 1))
        --start;
    while (end < line.size() && isInWord(end))
        ++end;
    return line.substr(start, end - start);
}

std::optional<AssemblyHelp> floatHelp(std::string_view word) {
    const bool isSingle = word.size() == 10 && (word.starts_with("0f") || word.starts_with("0F"));
    const bool isDouble = word.size() == 18 && (word.starts_with("0d") || word.starts_with("0D"));
    std::uint64_t bits = 0;
    const char* end = word.data() + word.size();
    if (!(isSingle || isDouble) || std::from_chars(word.data() + 2, end, bits, 16).ptr != end)
        return std::nullopt;
    return AssemblyHelp{std::string(word),
                        isSingle ? fmt::format("The float {}.", std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
                                 : fmt::format("The double {}.", std::bit_cast<double>(bits))};
}

std::optional<AssemblyHelp> symbolHelp(std::string_view word) {
    const std::string symbol(word.substr(0, word.find("_param_")));
    const std::string name = demangle(symbol);
    return name != symbol ? std::optional(AssemblyHelp{"C++", name}) : std::nullopt;
}

/// Adds what is known of the dotted parts, of which `modifiers` is the run.
void explainModifiers(AssemblyHelp& help, const Table& table, std::string_view root, std::string_view modifiers) {
    while (!modifiers.empty()) {
        const std::string_view term = modifiers.substr(0, modifiers.find('.', 1));
        modifiers.remove_prefix(term.size());
        const auto isSame = [&](const ModifierHelp& each) { return each.term == term; };
        std::string meaning = modifierMeaning(table, root, term.substr(1));
        if (!meaning.empty() && std::none_of(help.modifiers.begin(), help.modifiers.end(), isSame))
            help.modifiers.push_back({std::string(term), std::move(meaning)});
    }
}

std::optional<AssemblyHelp> operandHelp(std::string_view word, char next) {
    const std::string_view name = word.substr(0, word.find('.', 1));
    const bool isIndexed = next == '[' && name == word; // c[0x0][0x28], desc[UR4].
    const Glossary& terms = glossary(isIndexed ? AssemblyLanguage::Sass : languageOf(word));
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    std::string_view meaning = terms.operands[isIndexed ? fmt::format("{}[]", name) : std::string(name)];
    if (meaning.empty() && stem != name)
        meaning = terms.operands[fmt::format("{}#", stem)];
    if (meaning.empty() && name.starts_with('.')) {
        const std::string_view modifier = terms.modifiers[name.substr(1)];
        return modifier.empty() ? std::nullopt : std::optional(AssemblyHelp{std::string(name), std::string(modifier)});
    }
    if (meaning.empty())
        return std::nullopt;
    AssemblyHelp help{std::string(name), std::string(meaning)};
    explainModifiers(help, terms.modifiers, "operand", word.substr(name.size()));
    return help;
}

} // namespace

std::optional<AssemblyHelp> opcodeHelp(std::string_view opcode) {
    constexpr std::size_t longestOpcode = 300;
    const Glossary& terms = glossary(languageOf(opcode));
    opcode = opcode.substr(0, longestOpcode);
    // The longest family that is known: "cp.async.bulk" before "cp.async".
    for (std::string_view family = opcode; !family.empty(); family = family.substr(0, family.rfind('.'))) {
        if (std::string meaning = familyMeaning(terms.opcodes, family); !meaning.empty()) {
            AssemblyHelp help{std::string(family), std::move(meaning)};
            explainModifiers(help, terms.modifiers, opcode.substr(0, opcode.find('.')), opcode.substr(family.size()));
            return help;
        }
        if (!contains(family, "."))
            break;
    }
    return std::nullopt;
}

std::optional<AssemblyHelp> assemblyHelpAt(std::string_view line, std::size_t column) {
    line = line.substr(0, line.find("//"));
    const std::string_view word = wordAt(line, column);
    if (word.empty())
        return std::nullopt;
    const auto start = static_cast<std::size_t>(word.data() - line.data());
    // Inline assembly can put several statements on one line.
    const InstructionText instruction = splitInstruction(line.substr(line.rfind(';', start) + 1));
    if (instruction.opcode.data() == word.data() && !line.substr(start + word.size()).starts_with(':')) {
        if (std::optional<AssemblyHelp> help = opcodeHelp(word))
            return help;
    }
    if (!instruction.guard.empty() && word.data() < instruction.opcode.data()) {
        return AssemblyHelp{std::string(instruction.guard),
                            fmt::format("Only threads in which this predicate is {} carry out the instruction.",
                                        !contains(instruction.guard, "!"))};
    }
    if (word.starts_with("_Z"))
        return symbolHelp(word);
    const std::size_t end = start + word.size();
    return isDigit(word.front()) ? floatHelp(word) : operandHelp(word, end < line.size() ? line[end] : ' ');
}

} // namespace kp
