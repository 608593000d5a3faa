#include "core/report/outside_files.h"

#include "core/base/text.h"
#include "core/data/files/data_file.h"
#include "core/project/source_tree.h"

namespace kp {

namespace {

bool isPlainlyIn(const fs::path& folder, const fs::path& file) {
    std::error_code ignored;
    const fs::path way = fs::weakly_canonical(file, ignored).lexically_relative(fs::weakly_canonical(folder, ignored));
    return !way.empty() &&
           std::ranges::none_of(way, [](const fs::path& part) { return part.native().starts_with('.'); });
}

/// A macro can turn an included file into a string, which keeps neither its spaces nor its escapes.
std::string wordsOnly(std::string_view text) {
    std::string kept;
    std::ranges::copy_if(text, std::back_inserter(kept), isIdentifierCharacter);
    return kept;
}

} // namespace

std::vector<fs::path> dataFilesOf(const Project& project, const std::string& kernel) {
    const auto launch = project.launches.find(kernel);
    if (launch == project.launches.end())
        return {};
    const LaunchSetup& setup = launch->second;
    std::vector lists{&setup.arguments, &setup.buffers, &setup.symbols, &setup.check.expected};
    for (const StepSetup& step : setup.steps)
        lists.push_back(&step.arguments);
    std::vector<fs::path> files;
    for (const std::vector<NamedText>* list : lists) {
        for (const NamedText& item : *list) {
            if (const auto file = dataPathIn(item.text, project.folder))
                files.push_back(*file);
        }
    }
    return files;
}

std::vector<fs::path> outsideFilesOf(const Run& run) {
    const Project& project = run.input.project;
    std::vector<fs::path> files = dataFilesOf(project, run.kernel.name);
    files.insert(files.end(), run.build->headers.begin(), run.build->headers.end());
    std::erase_if(files, [&](const fs::path& file) {
        return isPlainlyIn(project.folder, file) || isPlainlyIn(project.sourcePath.parent_path(), file);
    });
    std::ranges::sort(files);
    files.erase(std::unique(files.begin(), files.end()), files.end());
    return files;
}

bool mayResultsShow(const Run& run, std::span<const fs::path> files) {
    constexpr std::size_t shortestQuote = 8;
    std::string said = wordsOnly(run.result.output);
    for (const Finding& finding : run.result.findings)
        said += wordsOnly(finding.message);
    const auto isRepeated = [&](std::string_view line) {
        const std::string words = wordsOnly(line.substr(0, line.find("//")));
        return words.size() >= shortestQuote && contains(said, words);
    };
    const std::vector<fs::path> data = dataFilesOf(run.input.project, run.kernel.name);
    SourceFiles texts(run.input.unsavedFiles);
    return std::ranges::any_of(files, [&](const fs::path& file) {
        std::error_code ignored;
        if (!isHeaderName(fs::weakly_canonical(file, ignored)) || std::ranges::count(data, file) > 0)
            return true;
        const std::string* text = said.empty() ? nullptr : texts.text(file);
        return text != nullptr && std::ranges::any_of(splitLines(*text), isRepeated);
    });
}

} // namespace kp
