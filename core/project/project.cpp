#include "core/project/project.h"

#include "core/data/files/data_file.h"
#include <algorithm>
#include <utility>

namespace kp {

Project Project::forSource(const fs::path& source) {
    const fs::path absolute = absolutePath(source);
    return {.sourcePath = absolute, .folder = absolute.parent_path()};
}

fs::path pathFrom(const fs::path& folder, const fs::path& path) {
    const fs::path relative = path.lexically_relative(folder);
    return !relative.empty() && absolutePath(folder / relative) == path ? relative : path;
}

void relocate(Project& project, const fs::path& folder) {
    const fs::path former = std::exchange(project.folder, folder);
    if (former == folder)
        return;
    const auto follow = [&](const std::string& name) {
        return fs::path(name).is_absolute() || name.starts_with('~')
                   ? name
                   : pathFrom(folder, absolutePath(former / name)).string();
    };
    const auto rewrite = [&](std::vector<NamedText>& list) {
        for (NamedText& item : list)
            item.text = withDataPath(item.text, follow);
    };
    for (auto& [kernel, setup] : project.launches) {
        rewrite(setup.arguments);
        rewrite(setup.buffers);
        rewrite(setup.symbols);
        rewrite(setup.recorded);
        rewrite(setup.check.expected);
        for (std::string* text : {&setup.check.reference, &setup.check.baseline}) {
            if (const auto member = FileMember::parse(*text))
                *text = FileMember{follow(member->file), member->name}.text();
        }
        for (StepSetup& step : setup.steps)
            rewrite(step.arguments);
    }
}

std::string consentFor(const FileMember& pythonReference, const Project& project) {
    return "--reference=" +
           FileMember{absolutePath(project.folder / pythonReference.file), pythonReference.name}.text();
}

std::vector<std::string> optionsNeedingConsent(const Project& project) {
    std::vector<std::string> options = project.build.extraOptions;
    std::erase_if(options, isHarmlessOption);
    for (const auto& [kernel, setup] : project.launches) {
        if (const auto member = FileMember::parse(setup.check.reference); member && member->isPython())
            options.push_back(consentFor(*member, project));
    }
    return options;
}

void validateTimeout(double seconds) {
    constexpr double day = 86400;
    if (!(seconds > 0 && seconds <= day))
        throw badInput("The time-out is {} s, but must be above 0 and at most {} s.", seconds, day);
}

} // namespace kp
