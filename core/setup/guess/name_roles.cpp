#include "core/setup/guess/name_roles.h"

#include "core/base/text.h"

#include <algorithm>

namespace kp {
namespace {

/// "numRows", "num_rows" and "NUM_ROWS2" all give "num" and "rows".
std::vector<std::string> wordsOf(std::string_view name) {
    std::vector<std::string> words(1);
    for (std::size_t at = 0; at < name.size(); ++at) {
        const bool isSeparator = name[at] == '_' || isDigit(name[at]);
        const bool startsHump = at > 0 && name[at] >= 'A' && name[at] <= 'Z' && name[at - 1] >= 'a';
        if (isSeparator || startsHump)
            words.emplace_back();
        if (!isSeparator)
            words.back() += toLower(name.substr(at, 1));
    }
    return words;
}

struct RoleWords {
    NameRole role;
    std::string_view words; ///< With a space on each side of each.
};

// The first that fits wins: "rowOffset" is a start and "numRows" a height.
constexpr auto roles = std::to_array<RoleWords>({
    {NameRole::Start, " offset start begin first base shift pad padding axis "},
    {NameRole::Repeats, " iter iters iterations steps repeats reps rounds "},
    {NameRole::Pitch, " ld lda ldb ldc pitch "},
    {NameRole::Height, " rows nrows height h ny m "},
    {NameRole::Width, " cols ncols columns width w nx "},
    {NameRole::Depth, " depth nz k b t c d batch channels "},
    {NameRole::Count, " n size count len length num numel elements elems total dim "},
});

bool hasWordAmong(std::string_view path, std::string_view list) {
    const std::vector<std::string> words = wordsOf(path.substr(path.rfind('.') + 1));
    return std::any_of(words.begin(), words.end(),
                       [&](const std::string& word) { return contains(list, ' ' + word + ' '); });
}

} // namespace

NameRole roleOfName(std::string_view path) {
    for (const RoleWords& candidate : roles) {
        if (hasWordAmong(path, candidate.words))
            return candidate.role;
    }
    return NameRole::Other;
}

bool namesAnOutput(std::string_view path) {
    return hasWordAmong(path, " out output odata dst dest result results res c sum sums hist histogram bins ");
}

} // namespace kp
