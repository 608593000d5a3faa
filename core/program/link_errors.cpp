#include "core/program/link_errors.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/program/program_objects.h"
#include "core/source/main_function.h"
#include "core/source/source_files.h"
#include "core/source/tokens.h"

#include <algorithm>

namespace kp {
namespace {

constexpr std::string_view undefinedMark = "undefined reference to `";
constexpr std::string_view undefinedOnDeviceMark = "Undefined reference to '";
constexpr std::string_view repeatedMark = "multiple definition of `";

/// The sources beside the first that are no part of the program, have no main() of their own, and mention `name`.
std::vector<std::string> neighboursMentioning(std::string_view name, std::span<const CompileRequest> sources,
                                              SourceFiles& files) {
    name = name.substr(0, name.find_first_of("(<["));
    name.remove_prefix(name.find_last_of(": ") + 1);
    std::vector<std::string> found;
    for (const fs::path& file : listFolder(sources.front().sourcePath.parent_path())) {
        if (!isProgramSource(file) || std::ranges::count(sources, file, &CompileRequest::sourcePath) > 0)
            continue;
        try {
            const std::string* text = files.text(file);
            if (text != nullptr && contains(*text, name) && !definesMain(*text) &&
                std::ranges::count(tokenize(*text), name, &Token::text) > 0)
                found.push_back(file.filename());
        } catch (const Error&) { // It could not be built either.
        }
    }
    std::ranges::sort(found);
    return found;
}

std::string describeUndefined(std::string_view name, std::span<const CompileRequest> sources, SourceFiles& files) {
    if (name == "main")
        return "The program has no main(). A kernel by itself is run with 'kpad run'.";
    const std::vector<std::string> neighbours = neighboursMentioning(name, sources, files);
    return fmt::format("{} is defined in none of the program's sources. Add the one that has it{}.", name,
                       neighbours.empty() ? "" : ", which may be " + join(neighbours, " or "));
}

/// `start` is "/usr/bin/ld: FILE:LINE: ", where the first part is not always there.
void placeLinkError(std::string_view start, Diagnostic& error) {
    start.remove_suffix(std::min<std::size_t>(start.size(), 2));
    start.remove_prefix(contains(start, "ld: ") ? start.find("ld: ") + 4 : 0);
    start = start.substr(0, start.find(":(."));
    if (const auto number = parseUnsigned(start.substr(start.rfind(':') + 1)); number && start.starts_with('/')) {
        error.file = absolutePath(start.substr(0, start.rfind(':')));
        error.line = static_cast<int>(*number);
    }
}

} // namespace

std::set<std::string> undefinedNamesIn(std::string_view log) {
    std::set<std::string> names;
    for (auto at = log.find(undefinedMark); at != npos; at = log.find(undefinedMark, at + 1)) {
        const std::string_view rest = log.substr(at + undefinedMark.size());
        names.emplace(rest.substr(0, rest.find('\'')));
    }
    return names;
}

std::vector<Diagnostic> parseLinkErrors(std::string_view log, std::span<const CompileRequest> sources) {
    std::vector<Diagnostic> errors;
    std::set<std::string> seen;
    SourceFiles files(sources.front().unsavedHeaders);
    for (const std::string_view line : splitLines(log)) {
        for (const std::string_view mark : {undefinedMark, undefinedOnDeviceMark, repeatedMark}) {
            const auto start = line.find(mark);
            if (start == npos)
                continue;
            const std::string_view rest = line.substr(start + mark.size());
            const std::string name = demangle(std::string(rest.substr(0, rest.find('\''))));
            if (!seen.insert(name).second)
                continue;
            Diagnostic& error = errors.emplace_back(
                Diagnostic{.message = mark == repeatedMark ? fmt::format("{} is defined in more than one source.", name)
                                                           : describeUndefined(name, sources, files)});
            placeLinkError(line.substr(0, start), error);
        }
    }
    return errors;
}

} // namespace kp
