#include "core/analysis/listing/listing_builder.h"
#include "core/base/text.h"
#include "core/ptx/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace kp {
namespace {

constexpr std::string_view labelStem = ".L_x_";
constexpr std::string_view placeStem = "//## File \"";
constexpr std::string_view lineStem = "\", line ";
constexpr std::uint64_t instructionBytes = 16;

/// Whether the text ends in octal escapes that are only the start of a UTF-8 character.
bool endsInsideCharacter(std::string_view text) {
    constexpr std::size_t escapeLength = 4;
    for (int bytes = 1; text.size() >= escapeLength; ++bytes, text.remove_suffix(escapeLength)) {
        const std::string_view escape = text.substr(text.size() - escapeLength);
        if (!escape.starts_with("\\2"))
            return escape.starts_with("\\3") && bytes < (escape >= "\\360" ? 4 : (escape >= "\\340" ? 3 : 2));
    }
    return false;
}

/// ptxas leaves the escapes of PTX in a path, and takes the last backslash in a file's name for a folder's end.
std::string repairedPath(std::string_view written) {
    std::string path(written);
    if (const auto slash = path.rfind('/'); slash != npos && endsInsideCharacter(written.substr(0, slash)))
        path[slash] = '\\';
    return ptx::unquoted(fmt::format("\"{}\"", path));
}

class SassReader {
public:
    Listing read(std::string_view output) {
        for (const std::string_view whole : splitLines(output)) {
            const std::string_view line = trim(whole);
            if (line.starts_with("//---"))
                finishSection();
            else if (line.starts_with(placeStem))
                readPlace(line.substr(placeStem.size()));
            else if (line.starts_with("/*") && contains(line, "*/"))
                readInstruction(line);
            else if (line.ends_with(':') && !line.starts_with(".text."))
                readLabel(line);
        }
        finishSection();
        return m_builder.finish();
    }

private:
    /// An inlined line is followed by each of its callers, the last of which is not itself inlined.
    void readPlace(std::string_view text) {
        const std::size_t nameEnd = text.find(lineStem);
        if (nameEnd == npos)
            return;
        const std::string_view rest = text.substr(nameEnd + lineStem.size());
        m_chain.emplace_back(fileNamed(text.substr(0, nameEnd)), rest.substr(0, rest.find(' ')));
        if (!contains(rest, " inlined at "))
            takeChain();
    }

    std::uint32_t fileNamed(std::string_view written) {
        if (contains(written, "\\"))
            m_builder.nameFile(written, repairedPath(written));
        return m_builder.file(written);
    }

    void takeChain() {
        for (m_frame = 0; !m_chain.empty(); m_chain.pop_back())
            m_frame = m_builder.frame(m_chain.back().first, parseUnsigned(m_chain.back().second).value_or(0), m_frame);
    }

    void readLabel(std::string_view line) {
        if (!line.starts_with(".L")) { // A function starts. One of ptxas's own has no lines.
            m_frame = 0;
            if (m_draft.symbol.empty())
                m_draft.symbol = line.substr(0, line.size() - 1);
        }
        m_draft.lines.push_back({.text = std::string(line), .kind = LineKind::Label});
    }

    /// Without the address, and with the predicate in a column of its own.
    void readInstruction(std::string_view line) {
        if (!m_chain.empty())
            takeChain();
        std::uint64_t address = 0;
        const bool hasAddress =
            std::from_chars(line.data() + 2, line.data() + line.size(), address, 16).ec == std::errc();
        line = trim(line.substr(line.find("*/") + 2));
        line = trim(line.substr(0, line.size() - (line.ends_with(';') ? 1 : 0)));
        const std::size_t guardEnd = line.starts_with('@') ? std::min(line.find(' '), line.size()) : 0;
        const std::string_view body = trim(line.substr(guardEnd));
        if (hasAddress && body.starts_with("CALL"))
            markReturnAddress(address + instructionBytes);
        noteSymbols(body);
        m_draft.lines.push_back({.text = fmt::format("{:>7} {}", line.substr(0, guardEnd), body),
                                 .kind = LineKind::Instruction,
                                 .frame = m_frame});
    }

    /// Shortly before a call, a MOV holds the place to return to as a plain number.
    void markReturnAddress(std::uint64_t address) {
        constexpr std::size_t reach = 64;
        const std::string ending = fmt::format(", {:#x}", address);
        for (ListingLine& line : std::span(m_draft.lines).last(std::min(reach, m_draft.lines.size()))) {
            if (line.text.ends_with(ending) && splitInstruction(line.text).opcode == "MOV")
                line.endsInAddress = true;
        }
    }

    /// They stand in parentheses: `(name) and 32@lo(name).
    void noteSymbols(std::string_view text) {
        for (std::size_t open = text.find('('); open != npos; open = text.find('(', open + 1))
            m_draft.names.insert(text.substr(open + 1, text.find_first_of("() ", open + 1) - open - 1));
    }

    void finishSection() {
        dropPadding();
        numberLabels();
        m_draft.isFunction = true;
        m_builder.add(std::exchange(m_draft, {}));
        m_chain.clear();
        m_frame = 0;
    }

    /// A function ends in a jump to itself, then NOPs up to its alignment, then a label that gives its size.
    void dropPadding() {
        std::vector<ListingLine>& lines = m_draft.lines;
        while (!lines.empty() && (lines.back().text.starts_with(labelStem) || trim(lines.back().text) == "NOP"))
            lines.pop_back();
        if (lines.size() < 2)
            return;
        const std::string& label = lines[lines.size() - 2].text;
        if (trim(lines.back().text) == fmt::format("BRA `({})", label.substr(0, label.size() - 1)))
            lines.resize(lines.size() - 2);
    }

    void numberLabels() {
        std::map<std::string, std::size_t> numbers;
        for (ListingLine& each : m_draft.lines) {
            std::string& line = each.text;
            for (auto at = line.find(labelStem); at != npos; at = line.find(labelStem, at + 1)) {
                const std::size_t length = line.find_first_not_of("0123456789", at + labelStem.size()) - at;
                const std::size_t number = numbers.emplace(line.substr(at, length), numbers.size()).first->second;
                line.replace(at, length, fmt::format(".L{}", number));
            }
        }
    }

    ListingBuilder m_builder{AssemblyLanguage::Sass};
    ListingBuilder::Draft m_draft;
    std::vector<std::pair<std::uint32_t, std::string_view>> m_chain; ///< Files and lines, the innermost first.
    std::uint32_t m_frame = 0;
};

} // namespace

Listing readSassListing(std::string_view output) {
    return SassReader().read(output);
}

} // namespace kp
