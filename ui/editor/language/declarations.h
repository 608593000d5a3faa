#pragma once

#include "core/source/tokens.h"
#include "ui/kit/picker/name.h"

#include <span>

namespace kp::ui {

using Tokens = std::span<const Token>;

struct Declaration {
    NameKind kind = NameKind::Variable;
    std::string_view name; ///< Points into the source.
    std::string_view type; ///< As Name::type. For `auto`, the function or the variable that gives the value.
    std::string text;
};

/// The declarations that are still in scope after these tokens, in order. They may start and end anywhere.
/// It goes by the shape of the text alone, and takes linear time.
std::vector<Declaration> declarationsAfter(Tokens tokens);

/// Whether a name that came after these tokens would be a new one: `const float* `, but not `return `.
bool expectsNewName(Tokens tokens);

/// A word that is no number.
bool isWord(const Token& token);

/// The tokens' text on one line, without comments.
std::string spelled(Tokens tokens);

/// Gives declarations their lines. It is fastest when asked in the order of the text.
class NameMaker {
public:
    NameMaker(std::string_view source, QString file, int firstLine = 1)
        : m_at(source.data()), m_file(std::move(file)), m_line(firstLine) {}

    Name make(const Declaration& declaration);
    int lineOf(std::string_view part);

private:
    const char* m_at;
    QString m_file;
    int m_line;
};

} // namespace kp::ui
