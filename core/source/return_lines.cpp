#include "core/source/return_lines.h"

#include "core/base/text.h"
#include "core/source/directives.h"
#include "core/source/tokens.h"

#include <algorithm>
#include <utility>

namespace kp {

std::optional<std::vector<int>> linesThatMayReturn(std::string_view source) {
    std::vector<int> lines;
    int line = 1;
    const char* counted = source.data();
    bool startsStatement = true;
    for (const Token& token : tokenize(source)) {
        line += static_cast<int>(std::count(std::exchange(counted, token.text.data()), token.text.data(), '\n'));
        if (token.kind == TokenKind::Directive) {
            if (contains(token.text, "return") || Directive(token.text).name() == "line")
                return std::nullopt;
            continue;
        }
        const bool isMacro = startsStatement && token.text.size() > 2 &&
                             token.text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string_view::npos;
        if ((token.text == "return" || isMacro) && (lines.empty() || lines.back() != line))
            lines.push_back(line);
        startsStatement = token.text == ";" || token.text == "{" || token.text == "}" || token.text == ")";
    }
    return lines;
}

std::vector<int> linesWithPointerCasts(std::string_view source) {
    std::vector<int> lines;
    int line = 0;
    for (const std::string_view text : splitLines(source)) {
        ++line;
        const std::string code = withoutSpaces(text.substr(0, text.find("//")));
        if (contains(code, "*)") || contains(code, "*>") || contains(code, "(&"))
            lines.push_back(line);
    }
    return lines;
}

} // namespace kp
