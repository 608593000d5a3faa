#include "tests/support/mutation.h"

#include "core/ptx/lexer.h"

#include <array>

namespace kp::test {
namespace {

// clang-format off
constexpr std::array awkwardTokens{
    "{", "}", "[", "]", "(", ")", "[]", ",", ";", "=", "|", "!", "_", "/", "%", "<<", "?", "\"", "/*", "\\",
    "0", "-1", "4294967295", "0x8000000000000000", "99999999999", "1e308", "<4000000>",
    ".v4", ".b128", ".pred", ".f64", ".shared", "generic(", "0xFF("};
// clang-format on

/// The first token that starts after `position`; empty at the end.
std::string_view tokenAfter(std::string_view text, std::size_t position) {
    return ptx::Lexer(text.substr(position)).peekSecond();
}

void mutate(std::string& ptx, std::mt19937& random) {
    const std::size_t position = random() % ptx.size();
    const std::string_view token = tokenAfter(ptx, position);
    const std::size_t start = token.empty() ? position : token.data() - ptx.data();
    const std::size_t choice = random() % 12;
    if (choice == 0)
        ptx.resize(position);
    else if (choice == 1)
        ptx[position] = static_cast<char>(random());
    else if (choice == 2)
        ptx.erase(position, random() % 20);
    else if (choice == 3)
        ptx.insert(start, awkwardTokens.at(random() % awkwardTokens.size()));
    else if (choice < 7)
        ptx.replace(start, token.size(), awkwardTokens.at(random() % awkwardTokens.size()));
    else
        ptx.replace(start, token.size(), std::string(tokenAfter(ptx, random() % ptx.size())));
}

} // namespace

std::string mutatedPtx(std::string ptx, std::mt19937& random) {
    for (std::size_t edits = 1 + random() % 3; edits > 0 && !ptx.empty(); --edits)
        mutate(ptx, random);
    return ptx;
}

} // namespace kp::test
