#include "core/source/main_function.h"

#include "core/base/text.h"
#include "core/source/tokens.h"

#include <algorithm>

namespace kp {

bool definesMain(std::string_view source) {
    const std::vector<Token> tokens = tokenize(source);
    for (auto name = tokens.begin();
         (name = std::ranges::find(name, tokens.end(), "main", &Token::text)) != tokens.end(); ++name) {
        if (name + 1 == tokens.end() || name[1].text != "(" ||
            (name != tokens.begin() && isAmong(name[-1].text, {":", "."})))
            continue;
        const auto end = std::find_if(name, tokens.end(), [](const Token& each) {
            return isAmong(each.text, {"{", ";"});
        });
        if (end != tokens.end() && end->text == "{")
            return true;
    }
    return false;
}

} // namespace kp
