#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kp {

/// `name(a, b)` taken apart. The views point into the text.
struct CallText {
    std::string_view function; ///< Without a module, as the np.random of np.random.rand.
    std::vector<std::string_view> operands;
};

std::optional<CallText> splitCall(std::string_view text);

/// `(float*)x + 16` taken apart. The views point into the text.
struct CastText {
    std::string_view type; ///< What is pointed to: "float".
    std::string_view operand;
    std::string_view offset; ///< With its sign; empty where there is none. `@FILE` never has one.
};

/// Nothing unless the text starts with a cast to a pointer.
std::optional<CastText> splitCast(std::string_view text);

struct KeywordText {
    std::string_view name;
    std::string_view value; ///< Without any quotation marks round it.
};

/// Reads `name=value`. Throws Error, listing `names`, for an operand that is anything else.
KeywordText splitKeyword(std::string_view operand, std::initializer_list<std::string_view> names);

std::string_view unquoted(std::string_view text);

/// The items of `(a, b)`, `[a, b]` or a lone `a`, without their quotation marks.
std::vector<std::string> itemsOf(std::string_view text);

/// Throws Error unless it is true or false.
bool truthOf(const KeywordText& keyword);

} // namespace kp
