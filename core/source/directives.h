#pragma once

#include "core/base/files.h"
#include "core/source/scan/lexeme.h"

#include <memory>

namespace kp {

/// What an #include names.
struct HeaderName {
    std::string name;
    bool isQuoted = false;

    /// Nothing unless the text starts with a name in quotes or angle brackets.
    static std::optional<HeaderName> parse(std::string_view text);
};

/// A preprocessor line as the compiler reads it: with its continued lines joined, and without comments.
class Directive {
public:
    /// From a token's text, which must outlive it. Any other token than a directive gives one without a name.
    explicit Directive(std::string_view token);

    /// "include".
    std::string_view name() const { return m_words.empty() ? "" : m_words.front().text; }
    scan::Lexemes operands() const { return scan::Lexemes(m_words).subspan(m_words.empty() ? 0 : 1); }
    /// Empty past the last.
    std::string_view operand(std::size_t index = 0) const;
    /// The one that starts at this operand. Nothing where a macro stands in its place.
    std::optional<HeaderName> header(std::size_t index = 0) const;

    bool isInclude() const { return isAmong(name(), {"include", "include_next", "import"}); }
    bool opensCondition() const { return isAmong(name(), {"if", "ifdef", "ifndef"}); }
    bool isPragmaOnce() const { return name() == "pragma" && operand() == "once"; }

    std::string_view token() const { return m_token; }
    /// What the operands point into, where that is not the token because lines were joined; or else null.
    const std::shared_ptr<const std::string>& joinedText() const { return m_joined; }

private:
    std::string_view m_token;
    std::shared_ptr<const std::string> m_joined;
    std::vector<scan::Lexeme> m_words;
};

/// In every branch of the source's #if lines.
std::vector<Directive> directivesIn(std::string_view source);

/// The code of every branch, but for a branch whose earlier one opened or closed a brace, since both would do so.
std::vector<scan::Lexeme> lexWithoutDirectives(std::string_view source);

/// Where the compiler looks for headers.
struct IncludePath {
    std::vector<fs::path> ownFolders;
    std::vector<fs::path> toolkitFolders;

    /// In the order that they are tried.
    std::vector<fs::path> foldersFor(const HeaderName& header, const fs::path& includer) const;
    /// It reads the disk.
    std::optional<fs::path> find(const HeaderName& header, const fs::path& includer) const;
    bool isInToolkit(const fs::path& file) const;
};

} // namespace kp
