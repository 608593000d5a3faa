#include "core/report/html.h"

#include <nlohmann/json.hpp>

namespace kp {

Html Html::text(std::string_view text) {
    using nlohmann::json;
    const auto valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
    std::string markup;
    for (const char each : valid) {
        const auto code = static_cast<unsigned char>(each);
        if (std::string_view("&<>\"'").find(each) != std::string_view::npos)
            markup += fmt::format("&#{};", code);
        else if (code < ' ' && each != '\n' && each != '\t' && each != '\r')
            markup += "\uFFFD";
        else
            markup += each;
    }
    return Html(std::move(markup));
}

} // namespace kp
