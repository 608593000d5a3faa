#include "core/expr/call_text.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/expression.h"

#include <algorithm>

namespace kp {

std::optional<CallText> splitCall(std::string_view text) {
    text = trim(text);
    const auto opening = std::min(text.find('('), text.size());
    const auto operands = insideBrackets(text.substr(opening), '(');
    if (!operands)
        return std::nullopt;
    const std::string_view function = trim(text.substr(0, opening));
    if (!isIdentifier(replaceAll(function, ".", "_")))
        return std::nullopt;
    return CallText{function.substr(function.rfind('.') + 1), splitList(*operands)};
}

std::optional<CastText> splitCast(std::string_view text) {
    text = trim(text);
    std::size_t end = 0;
    for (int depth = 0; end < text.size() && (end == 0 || depth > 0); ++end)
        depth += static_cast<int>(text[end] == '(') - static_cast<int>(text[end] == ')');
    const std::string_view type = trim(insideBrackets(text.substr(0, end), '(').value_or(""));
    if (!type.ends_with('*'))
        return std::nullopt;

    const std::string_view rest = trim(text.substr(end));
    auto sign = rest.starts_with('@') ? npos : rest.find_first_of("+-");
    while (sign != npos && contains(rest.substr(0, sign), "(") && !splitCall(rest.substr(0, sign)))
        sign = rest.find_first_of("+-", sign + 1);
    return CastText{trim(type.substr(0, type.size() - 1)), trim(rest.substr(0, sign)),
                    rest.substr(std::min(sign, rest.size()))};
}

KeywordText splitKeyword(std::string_view operand, std::initializer_list<std::string_view> names) {
    const auto equals = operand.find('=');
    const std::string_view name = trim(operand.substr(0, equals));
    if (equals == std::string_view::npos || std::find(names.begin(), names.end(), name) == names.end())
        throw badInput("{} is not an option. There are: {}=.", quote(operand), fmt::join(names, "=, "));
    return {name, unquoted(operand.substr(equals + 1))};
}

std::string_view unquoted(std::string_view text) {
    text = trim(text);
    const bool isQuoted = text.size() >= 2 && text.front() == text.back() && contains("\"'", text.substr(0, 1));
    return isQuoted ? text.substr(1, text.size() - 2) : text;
}

std::vector<std::string> itemsOf(std::string_view text) {
    const auto inner = insideBrackets(text, trim(text).starts_with('[') ? '[' : '(');
    if (!inner)
        return {std::string(unquoted(text))};
    std::vector<std::string> items;
    for (const std::string_view item : splitList(*inner))
        items.emplace_back(unquoted(item));
    return items;
}

bool truthOf(const KeywordText& keyword) {
    const std::string word = toLower(keyword.value);
    if (word != "true" && word != "false")
        throw badInput("{} must be true or false, not {}.", keyword.name, quote(keyword.value));
    return word == "true";
}

} // namespace kp
