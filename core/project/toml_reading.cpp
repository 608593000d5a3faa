#include "core/project/toml_reading.h"

#include "core/base/limits.h"
#include "core/source/text_file.h"

namespace kp {
namespace {

/// toml++ limits the nesting of values but not of dotted keys, and walks its tables recursively. A key lies on one
/// line, so bounding a line's dots bounds the depth.
void refuseDeepKeys(std::string_view text, const fs::path& file) {
    constexpr std::ptrdiff_t mostDots = 10'000;
    for (const std::string_view line : splitLines(text)) {
        if (std::count(line.begin(), line.end(), '.') > mostDots)
            throw badInput("{} has a line with more than the limit of {}.", file.string(), counted(mostDots, "dot"));
    }
}

} // namespace

void parseToml(std::string_view text, const fs::path& file, const std::function<void(TomlSection& top)>& read) {
    refuseDeepKeys(text, file);
    try {
        const toml::table table = toml::parse(text);
        TomlSection top(table, file);
        read(top);
        top.refuseUnknownKeys();
    } catch (const toml::parse_error& error) {
        throw badInput("{}:{}: {}", file.string(), error.source().begin.line, error.description());
    }
}

void readVersionedToml(const fs::path& file, unsigned version, const std::function<void(TomlSection& top)>& read) {
    parseToml(readTextFile(file, limits::projectBytes).text, file, [&](TomlSection& top) {
        unsigned format = 0;
        top.read("format", format);
        if (format == 0)
            throw badInput("{} lacks the line 'format = {}'.", file.string(), version);
        if (format > version)
            throw badInput("{} has format {}, which needs a later Kernelpad.", file.string(), format);
        read(top);
    });
}

} // namespace kp
