#include "core/compile/nvcc/nvcc_dependencies.h"

#include "core/base/text.h"
#include "core/compile/include_recorder.h"
#include "core/compile/nvcc/nvcc_options.h"
#include "core/source/directives.h"

#include <fmt/format.h>

#include <set>

namespace kp {
namespace {

struct IncludedNames {
    std::set<std::string> quoted;
    std::set<std::string> all;
    bool hasComputedName = false;
};

IncludedNames includedNamesIn(std::string_view text) {
    IncludedNames names;
    const auto add = [&](const std::optional<HeaderName>& header) {
        names.hasComputedName = names.hasComputedName || !header;
        if (header)
            names.all.insert(header->name);
        if (header && header->isQuoted)
            names.quoted.insert(header->name);
    };
    for (const Directive& directive : directivesIn(text)) {
        if (directive.isInclude())
            add(directive.header());
        for (std::size_t index = 0; index < directive.operands().size(); ++index) {
            if (directive.operand(index).starts_with("__has_include") && directive.operand(index + 1) == "(")
                add(directive.header(index + 2));
        }
    }
    return names;
}

} // namespace

std::vector<std::string> parseMakeRule(std::string_view rule) {
    std::vector<std::string> paths;
    // nvcc puts each on a line of its own.
    for (std::string_view line : splitLines(rule.substr(std::min(rule.find(" : "), rule.size())))) {
        line.remove_prefix(line.starts_with(" : ") ? 3 : 0);
        line.remove_suffix(line.ends_with('\\') ? 1 : 0);
        if (!trim(line).empty())
            paths.push_back(replaceAll(trim(line), "\\ ", " "));
    }
    return paths;
}

void recordDependencies(const CompileRequest& request, const Toolkit& toolkit, WorkFolder& folder,
                        std::span<const std::string> read, CompileOutput& output) {
    for (const fs::path header : read) { // nvcc spells the toolkit's folder in its own way.
        std::error_code absent;
        if (header.filename() == "cuda_runtime.h" && !toolkit.includeFolders.empty() &&
            fs::equivalent(header.parent_path(), toolkit.includeFolders.front(), absent))
            folder.addAlias(header.parent_path(), toolkit.includeFolders.front());
    }
    IncludeRecorder includes(request);
    const std::vector<fs::path> includeFolders = includeFoldersOf(request);
    std::set<std::string> soughtEverywhere;
    std::set<std::string> probes;
    const auto followUserFile = [&](const fs::path& path, std::string_view text) {
        IncludedNames names = includedNamesIn(text);
        for (const std::string& name : names.quoted)
            probes.insert(path.parent_path() / name);
        soughtEverywhere.merge(names.all);
        if (names.hasComputedName)
            output.uncacheableBecause = "nvcc does not say where it seeks a header that is named by a macro";
    };
    followUserFile(request.sourcePath, request.source);

    std::set<std::string, std::less<>> libraryFolders;
    for (const std::string& seen : read) {
        const fs::path path = request.workingFolder / folder.withRealPaths(seen);
        // Names from #line directives are among them.
        const std::string* text = seen == folder.input() || seen == folder.source() || path == request.sourcePath
                                      ? nullptr
                                      : includes.provide(path);
        if (text == nullptr)
            continue;
        output.includedFiles.push_back(path);
        if (wasChangedAfter(path, folder.input()))
            output.uncacheableBecause = headerWasSaved;
        if (seen.starts_with(folder.path().native())) {
            followUserFile(path, *text);
            continue;
        }
        libraryFolders.insert(path.parent_path());
        if (includes.files().isUnsaved(path))
            output.uncacheableBecause = fmt::format("nvcc read {} as it was last saved", path.filename().string());
        if (!includeFolders.empty())
            soughtEverywhere.merge(includedNamesIn(*text).all);
    }
    const auto isLibraryHeader = [&](std::string_view path) {
        return libraryFolders.contains(path.substr(0, path.rfind('/')));
    };
    for (const fs::path& includeFolder : includeFolders) {
        for (const std::string& name : soughtEverywhere)
            probes.insert(includeFolder / name);
    }
    if (const auto macro = includes.findClockMacro(isLibraryHeader))
        output.uncacheableBecause = "the source uses " + *macro;
    output.dependencies = includes.dependencies();
    for (const Dependency& dependency : output.dependencies)
        probes.erase(dependency.path);
    for (const std::string& path : probes) {
        output.dependencies.push_back(includes.files().observe(path));
        if (wasChangedAfter(path, folder.input()))
            output.uncacheableBecause = headerWasSaved;
    }
    output.libraryFolders.assign(libraryFolders.begin(), libraryFolders.end());
}

} // namespace kp
