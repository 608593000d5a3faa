#include "core/analysis/inspect/include_tree.h"

#include "core/base/error.h"
#include "core/source/directives.h"

#include <algorithm>
#include <set>

namespace kp {
namespace {

/// A file that the compiler has not finished reading.
struct IncludingFile {
    std::vector<std::string> endings; ///< Of the paths that its remaining #include lines could find.
    bool mayIncludeAnything = false;  ///< It names a header by a macro, or no longer holds what was compiled.
};

/// "/sum.cuh" for "../util/../sum.cuh".
std::string endingOf(std::string_view name) {
    std::string path = fs::path(name).lexically_normal().relative_path();
    while (path.starts_with("../"))
        path.erase(0, 3);
    return '/' + path;
}

IncludingFile openFile(std::string_view text) {
    IncludingFile file;
    for (const Directive& directive : directivesIn(text)) {
        if (const auto header = directive.isInclude() ? directive.header() : std::nullopt)
            file.endings.push_back(endingOf(header->name));
        else if (directive.isInclude())
            file.mayIncludeAnything = true;
    }
    return file;
}

/// Closes the files that the compiler left before it came to `header`.
void returnToIncluder(std::vector<IncludingFile>& open, const fs::path& header) {
    const std::string path = header.lexically_normal();
    for (std::size_t count = open.size(); count > 0; --count) {
        std::vector<std::string>& endings = open[count - 1].endings;
        const auto line =
            std::find_if(endings.begin(), endings.end(), [&](const std::string& each) { return path.ends_with(each); });
        if (line != endings.end()) {
            endings.erase(endings.begin(), line + 1);
            open.resize(count);
            return;
        }
    }
    while (open.size() > 1 && !open.back().mayIncludeAnything)
        open.pop_back();
}

std::string_view textIfReadable(SourceFiles& files, const std::string& path) {
    try {
        const std::string* text = files.text(path);
        return text != nullptr ? *text : std::string_view();
    } catch (const Error&) {
        return {};
    }
}

} // namespace

std::vector<IncludedFile> includeTreeOf(const Build& build, const EntryHead& head) {
    SourceFiles files;
    const Dependency& source = head.summary.source;
    std::vector<IncludedFile> tree{
        {.path = build.sourcePath, .hasChanged = !files.isUnchanged(source), .hash = source.hash}};
    std::vector<IncludingFile> open{openFile(build.source)};
    const std::set<fs::path> usersOwn(build.headers.begin(), build.headers.end());
    std::set<fs::path> listed{build.sourcePath};
    for (const Dependency& dependency : head.dependencies) {
        const fs::path path = absolutePath(dependency.path);
        if (!dependency.isText() || !listed.insert(path).second)
            continue;
        returnToIncluder(open, dependency.path);
        const bool hasChanged = !files.isUnchanged(dependency);
        tree.push_back(
            {path, static_cast<unsigned>(open.size()), !usersOwn.contains(path), hasChanged, dependency.hash});
        open.push_back(openFile(textIfReadable(files, dependency.path)));
        open.back().mayIncludeAnything = open.back().mayIncludeAnything || hasChanged;
    }
    return tree;
}

} // namespace kp
