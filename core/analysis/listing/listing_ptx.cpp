#include "core/analysis/listing/listing_builder.h"
#include "core/base/text.h"
#include "core/ptx/line_info.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kp {
namespace {

using Tokens = std::span<const std::string_view>;

constexpr std::size_t opcodeColumn = 14;
constexpr std::size_t deepestIndent = 8;
/// An initialiser can be megabytes long.
constexpr std::size_t longestStatement = 4'000;

/// How many tokens the guard and the opcode have.
std::size_t headLength(Tokens instruction) {
    if (instruction.front() != "@" || instruction.size() < 4)
        return 1;
    return instruction[1] == "!" ? 4 : 3;
}

bool needsSpace(std::string_view before, std::string_view token) {
    if (before == "(" || token == ")" || token == "," || token == ";")
        return false;
    return before == "," || before.data() + before.size() != token.data();
}

/// The first name that is not inside parentheses, where a function's result is declared.
std::string_view declaredName(Tokens tokens) {
    int depth = 0;
    for (const std::string_view token : tokens) {
        depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
        if (depth == 0 && ptx::isName(token))
            return token;
    }
    return {};
}

class PtxReader {
public:
    explicit PtxReader(std::string_view text) : m_words(text) {}

    Listing read() {
        while (!m_words.peek().empty()) {
            if (m_lines.takeLeniently(m_words))
                continue;
            const std::string_view next = m_words.peek();
            if (next == ".section")
                skipSection();
            else if (next == ".version" || next == ".target" || next == ".address_size")
                readHeading();
            else
                readDeclaration();
            m_builder.add(std::exchange(m_draft, {}));
        }
        for (const auto& [number, name] : m_lines.files)
            m_builder.nameFile(std::to_string(number), name);
        return m_builder.finish();
    }

private:
    void skipSection() {
        while (!m_words.peek().empty() && m_words.take() != "}") {
        }
    }

    std::uint32_t currentFrame() {
        while (m_frames.size() <= m_lines.current) {
            const ptx::Location& next = m_lines.locations[m_frames.size()];
            const std::uint32_t file = m_builder.file(std::to_string(next.file));
            m_frames.push_back(m_builder.frame(file, next.line, m_frames[next.inlinedAt.value_or(0)]));
        }
        return m_frames[m_lines.current];
    }

    void readHeading() {
        m_tokens = {m_words.take(), m_words.take()};
        while (m_words.peek() == ",")
            m_tokens.insert(m_tokens.end(), {m_words.take(), m_words.take()});
        add(LineKind::Declaration, 0, spell(m_tokens));
    }

    void readDeclaration() {
        m_tokens.clear();
        bool isFunction = false;
        bool isInPragma = false;
        while (!m_words.peek().empty() && !(isFunction && m_words.peek() == "{")) {
            const std::string_view token = m_tokens.emplace_back(m_words.take());
            isFunction = isFunction || token == ".entry" || token == ".func";
            isInPragma = isInPragma || (isFunction && token == ".pragma");
            if (token == ";" && !std::exchange(isInPragma, false))
                break;
        }
        m_draft.symbol = declaredName(m_tokens);
        m_draft.isFunction = isFunction && m_words.peek() == "{";
        if (!m_draft.isFunction)
            return add(LineKind::Declaration, 0, spell(m_tokens));
        addSignature();
        readBody();
        dropUnusedLabels();
    }

    /// With a line for each parameter.
    void addSignature() {
        Tokens rest = m_tokens;
        const auto addUpTo = [&](Tokens::iterator last, std::size_t depth) {
            const auto count = static_cast<std::size_t>(last - rest.begin()) + (last != rest.end() ? 1 : 0);
            if (count > 0)
                add(LineKind::Declaration, depth, spell(rest.first(count)));
            rest = rest.subspan(count);
        };
        addUpTo(std::find(std::find(rest.begin(), rest.end(), m_draft.symbol), rest.end(), "("), 0);
        for (bool isLast = false; !rest.empty() && !isLast;) {
            const auto end = std::find_if(rest.begin(), rest.end(),
                                          [](std::string_view token) { return token == "," || token == ")"; });
            isLast = end == rest.end() || *end == ")";
            addUpTo(end, 1);
        }
        addUpTo(rest.end(), 0);
    }

    void readBody() {
        m_lines.startFunction();
        std::size_t depth = 0;
        do {
            if (m_words.accept("{"))
                add(LineKind::Layout, depth++, "{");
            else if (m_words.accept("}"))
                add(LineKind::Layout, --depth, "}");
            else if (!m_lines.takeLeniently(m_words))
                readStatement(depth);
        } while (depth > 0 && !m_words.peek().empty());
    }

    void readStatement(std::size_t depth) {
        m_tokens = {m_words.take()};
        if (m_words.accept(":"))
            return add(LineKind::Label, 0, fmt::format("{}:", m_tokens.front()));
        while (m_tokens.back() != ";" && !m_words.peek().empty())
            m_tokens.push_back(m_words.take());
        if (m_tokens.front() == ".reg" || m_tokens.front() == ";")
            return;
        if (ptx::isDirective(m_tokens.front()))
            return add(LineKind::Declaration, depth, spell(m_tokens));
        const Tokens tokens = m_tokens;
        std::string text = spell(tokens.first(headLength(tokens)));
        const std::string operands = spell(tokens.subspan(headLength(tokens)));
        if (operands.size() > 1)
            text.resize(std::max(text.size(), opcodeColumn) + 1, ' ');
        add(LineKind::Instruction, depth, text + operands);
    }

    /// Also notes the names among the tokens.
    std::string spell(Tokens tokens) {
        std::string text;
        std::string_view before;
        for (const std::string_view token : tokens) {
            if (ptx::isName(token) && !token.starts_with('%'))
                m_draft.names.insert(token);
            if (text.size() > longestStatement)
                continue;
            if (!before.empty() && needsSpace(before, token))
                text += ' ';
            text += withoutFunctionName(token);
            before = token;
            if (text.size() > longestStatement)
                text += " …";
        }
        return text;
    }

    std::string_view withoutFunctionName(std::string_view token) const {
        const std::string_view symbol = m_draft.symbol;
        const bool isParameter =
            !symbol.empty() && token.starts_with(symbol) && token.substr(symbol.size()).starts_with("_param_");
        return isParameter ? token.substr(symbol.size() + 1) : token;
    }

    void add(LineKind kind, std::size_t depth, const std::string& text) {
        const bool hasPlace = kind == LineKind::Instruction || (depth > 1 && kind != LineKind::Label) ||
                              (depth == 1 && kind == LineKind::Layout);
        m_draft.lines.push_back({.text = std::string(2 * std::min(depth, deepestIndent), ' ') + text,
                                 .kind = kind,
                                 .frame = hasPlace ? currentFrame() : 0});
    }

    void dropUnusedLabels() {
        std::erase_if(m_draft.lines, [this](const ListingLine& line) {
            return line.kind == LineKind::Label &&
                   !m_draft.names.contains(std::string_view(line.text).substr(0, line.text.size() - 1));
        });
    }

    ptx::Reader m_words;
    ListingBuilder m_builder{AssemblyLanguage::Ptx};
    ListingBuilder::Draft m_draft;
    std::vector<std::string_view> m_tokens; ///< Of the current statement.
    ptx::LineInfo m_lines;
    std::vector<std::uint32_t> m_frames{0}; ///< For each of its locations.
};

} // namespace

Listing readPtxListing(std::string_view ptx) {
    return PtxReader(ptx).read();
}

} // namespace kp
