#include "core/source/directives.h"

#include "core/source/tokens.h"

namespace kp {
namespace {

std::string withLinesJoined(std::string_view text) {
    std::string joined;
    while (!text.empty()) {
        const std::size_t continuation = lengthOfContinuation(text);
        if (continuation == 0)
            joined += text.front();
        text.remove_prefix(std::max<std::size_t>(continuation, 1));
    }
    return joined;
}

} // namespace

std::optional<HeaderName> HeaderName::parse(std::string_view text) {
    const bool isQuoted = text.starts_with('"');
    const std::size_t end = isQuoted || text.starts_with('<') ? text.find(isQuoted ? '"' : '>', 1) : npos;
    if (end == npos || end == 1)
        return std::nullopt;
    const std::string_view inside = text.substr(1, end - 1);
    return HeaderName{std::string(isQuoted ? inside : trim(inside)), isQuoted};
}

Directive::Directive(std::string_view token) : m_token(token) {
    if (!token.starts_with('#') && !token.starts_with('%'))
        return;
    if (contains(token, "\\")) {
        m_joined = std::make_shared<const std::string>(withLinesJoined(token));
        token = *m_joined;
    }
    if (token.starts_with('#') || token.starts_with("%:"))
        m_words = scan::lex(token.substr(token.starts_with('#') ? 1 : 2));
}

std::string_view Directive::operand(std::size_t index) const {
    return index < operands().size() ? operands()[index].text : "";
}

std::optional<HeaderName> Directive::header(std::size_t index) const {
    if (index >= operands().size())
        return std::nullopt;
    // Not from the lexemes, since a name has no escapes or comments: <a//b.h>.
    const std::string_view text = m_joined ? std::string_view(*m_joined) : m_token;
    return HeaderName::parse({operand(index).begin(), text.end()});
}

std::vector<Directive> directivesIn(std::string_view source) {
    std::vector<Directive> directives;
    for (const Token& token : tokenize(source)) {
        if (token.kind == TokenKind::Directive)
            directives.emplace_back(token.text);
    }
    return directives;
}

std::vector<scan::Lexeme> lexWithoutDirectives(std::string_view source) {
    struct Condition {
        int depth = 0;
        bool isSkipping = false;
    };
    std::vector<Condition> open(1); // The first stands for the whole text.
    std::vector<scan::Lexeme> code;
    int depth = 0;
    for (const scan::Lexeme& lexeme : scan::lex(source)) {
        if (lexeme.kind == scan::LexemeKind::Directive) {
            const Directive directive(lexeme.text);
            if (directive.opensCondition())
                open.push_back({depth, open.back().isSkipping});
            else if (open.size() > 1 && directive.name() == "endif")
                open.pop_back();
            else if (open.size() > 1 && directive.name().starts_with("el") && open.back().depth != depth)
                open.back().isSkipping = true;
        } else if (!open.back().isSkipping) {
            depth += static_cast<int>(lexeme.text == "{") - static_cast<int>(lexeme.text == "}");
            code.push_back(lexeme);
        }
    }
    return code;
}

std::vector<fs::path> IncludePath::foldersFor(const HeaderName& header, const fs::path& includer) const {
    std::vector<fs::path> folders = ownFolders;
    if (header.isQuoted)
        folders.insert(folders.begin(), includer.parent_path());
    folders.insert(folders.end(), toolkitFolders.begin(), toolkitFolders.end());
    return folders;
}

std::optional<fs::path> IncludePath::find(const HeaderName& header, const fs::path& includer) const {
    for (const fs::path& folder : foldersFor(header, includer)) {
        if (std::error_code absent; fs::is_regular_file(folder / header.name, absent))
            return absolutePath(folder / header.name);
    }
    return std::nullopt;
}

bool IncludePath::isInToolkit(const fs::path& file) const {
    const fs::path normal = file.lexically_normal();
    return std::any_of(toolkitFolders.begin(), toolkitFolders.end(), [&](const fs::path& folder) {
        return normal.native().starts_with((folder / "").lexically_normal().native());
    });
}

} // namespace kp
