#include "core/report/html.h"

#include "core/base/unicode.h"

namespace kp {

Html Html::text(std::string_view text) {
    const auto isAllowed = [](char32_t code) { return code >= ' ' || code == '\n' || code == '\t' || code == '\r'; };
    std::string markup;
    for (const char each : withOnlyAllowed(text, isAllowed, "\uFFFD")) {
        if (std::string_view("&<>\"'").find(each) != std::string_view::npos)
            markup += fmt::format("&#{};", static_cast<int>(each));
        else
            markup += each;
    }
    return Html(std::move(markup));
}

} // namespace kp
