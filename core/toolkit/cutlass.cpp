#include "core/toolkit/cutlass.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/user_folders.h"

namespace kp {

bool isCutlassHeader(std::string_view path) {
    return std::ranges::any_of(std::array{"cute/", "cutlass/"}, [&](const std::string& folder) {
        return path.starts_with(folder) || contains(path, "/include/" + folder);
    });
}

bool mentionsCutlass(std::string_view source) {
    return std::ranges::any_of(std::array{"<cute/", "\"cute/", "<cutlass/", "\"cutlass/"},
                               [&](const char* start) { return contains(source, start); });
}

std::vector<fs::path> cutlassFoldersAt(const fs::path& folder) {
    std::error_code absent;
    for (const char* way : {".", "..", "../../.."}) {
        const fs::path top = fs::weakly_canonical(folder / way, absent);
        const std::vector folders{top / "include", top / "tools/util/include"};
        const bool isOneOfThem =
            std::string_view(way) == "." || std::ranges::count(folders, fs::weakly_canonical(folder, absent)) > 0;
        if (isOneOfThem && fs::exists(folders.front() / "cutlass/cutlass.h", absent))
            return fs::exists(folders.back(), absent) ? folders : std::vector{folders.front()};
    }
    return {};
}

fs::path privateCutlassFolder() {
    return dataFolder() / "cutlass";
}

std::vector<fs::path> findCutlass() {
    std::vector<fs::path> places;
    for (const char* variable : {"CUTLASS_PATH", "CUTLASS_DIR", "CUTLASS_HOME"}) {
        if (const auto folder = environmentVariable(variable))
            places.push_back(absolutePath(*folder));
    }
    places.insert(places.end(), {privateCutlassFolder(), "/usr/local/cutlass", "/opt/cutlass"});
    for (const fs::path& place : places) {
        if (std::vector<fs::path> folders = cutlassFoldersAt(place); !folders.empty())
            return folders;
    }
    return {};
}

std::string cutlassVersionIn(const fs::path& includeFolder) {
    const std::string text = readFileIfPresent(includeFolder / "cutlass/version.h", limits::sourceBytes).value_or("");
    std::vector<std::string> parts;
    for (const std::string_view line : splitLines(text)) {
        for (const std::string_view start :
             {"#define CUTLASS_MAJOR ", "#define CUTLASS_MINOR ", "#define CUTLASS_PATCH "}) {
            if (line.starts_with(start))
                parts.emplace_back(trim(line.substr(start.size())));
        }
    }
    return join(parts, ".");
}

} // namespace kp
