#include "core/project/toml_writing.h"

#include <toml++/toml.h>

#include <sstream>

namespace kp {

std::string tomlString(std::string_view text) {
    std::ostringstream stream;
    stream << toml::toml_formatter(toml::value(std::string(text)), toml::format_flags::allow_unicode_strings);
    return stream.str();
}

std::string tomlKey(std::string_view name) {
    const bool isAscii =
        std::all_of(name.begin(), name.end(), [](char each) { return static_cast<unsigned char>(each) < 0x80; });
    return isAscii && isIdentifier(name) ? std::string(name) : tomlString(name);
}

} // namespace kp
