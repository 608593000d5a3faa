#include "core/types/cute_names.h"

#include "core/base/text.h"

namespace kp {

std::string withCuteNotation(std::string_view name) {
    if (!contains(name, "cute::") && !contains(name, "cutlass::") && !contains(name, "<C<") && !contains(name, " C<"))
        return std::string(name);
    const std::string plain = replaceAll(replaceAll(std::string(name), "cute::", ""), "cutlass::", "");
    std::string text;
    std::string closers; // For each open bracket; a space for one that is dropped.
    for (std::string_view rest = plain; !rest.empty();) {
        const bool startsWord = text.empty() || (!isIdentifierCharacter(text.back()) && text.back() != ':');
        if (startsWord && (rest.starts_with("tuple<") || rest.starts_with("C<"))) {
            text += rest.front() == 'C' ? '_' : '(';
            closers += rest.front() == 'C' ? ' ' : ')';
            rest.remove_prefix(rest.find('<') + 1);
            continue;
        }
        const char next = rest.front();
        rest.remove_prefix(1);
        if (next == '<')
            closers += '>';
        if (next == '>' && !closers.empty()) {
            text += closers.back() == ' ' ? "" : std::string(1, closers.back());
            closers.pop_back();
        } else if (next != ' ' || !(rest.starts_with('>') || (text.ends_with(',') && closers.ends_with(')')))) {
            text += next;
        }
    }
    return text;
}

} // namespace kp
