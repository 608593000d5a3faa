#include "core/report/outside_files.h"

#include "core/data/files/data_file.h"

namespace kp {

namespace {

bool isPlainlyIn(const fs::path& folder, const fs::path& file) {
    std::error_code ignored;
    const fs::path way = fs::weakly_canonical(file, ignored).lexically_relative(fs::weakly_canonical(folder, ignored));
    return !way.empty() &&
           std::ranges::none_of(way, [](const fs::path& part) { return part.native().starts_with('.'); });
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

    if (run.comparedWith)
        std::ranges::copy(run.comparedWith->headers, std::back_inserter(files));
    std::erase_if(files, [&](const fs::path& file) {
        return isPlainlyIn(project.folder, file) || isPlainlyIn(project.sourcePath.parent_path(), file);
    });
    std::ranges::sort(files);
    files.erase(std::unique(files.begin(), files.end()), files.end());
    return files;
}

} // namespace kp
