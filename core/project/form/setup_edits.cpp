#include "core/project/form/setup_edits.h"

#include "core/base/text.h"
#include "core/project/project_launch.h"
#include "core/setup/argument_slots.h"
#include <algorithm>

namespace kp {

namespace {

void setOrErase(std::vector<NamedText>& list, const std::string& name, std::string_view text) {
    if (text.empty())
        std::erase_if(list, [&](const NamedText& each) { return each.name == name; });
    else
        setText(list, name, std::string(text));
}

} // namespace

std::vector<NamedText> argumentsBySlot(const Kernel& kernel, const std::vector<NamedText>& stored) {
    const std::vector<NamedText> current = withoutStaleArguments(kernel, stored);
    std::vector<NamedText> result;
    try {
        result = spreadOverSlots(kernel, current);
    } catch (const SetupError&) {
        return stored;
    }
    // A parameter that an edit took away may well come back.
    std::copy_if(stored.begin(), stored.end(), std::back_inserter(result),
                 [&](const NamedText& each) { return findText(current, each.name) == nullptr; });
    return result;
}

Kernel typedOrGuessed(const Project& project, const Kernel& kernel) {
    try {
        return kernelToLaunch(project, kernel);
    } catch (const SetupError&) {
        return kernel;
    }
}

void editSetup(Project& project, const std::string& kernel, const std::function<void(LaunchSetup&)>& edit) {
    LaunchSetup& setup = project.launches[kernel];
    edit(setup);
    if (setup == LaunchSetup{})
        project.launches.erase(kernel);
}

void setField(Project& project, const Kernel& kernel, const FieldId& id, std::string_view text) {
    editSetup(project, kernel.name, [&](LaunchSetup& setup) {
        if (id.field == SetupField::Argument)
            setup.arguments = argumentsBySlot(typedOrGuessed(project, kernel), setup.arguments);
        if (const LaunchSetting& setting = settingOf(id.field); setting.text != nullptr)
            *setting.text(setup) = trim(text);
        else
            setOrErase(*setting.list(setup), id.name, trim(text));
    });
}

void setField(StepSetup& step, const FieldId& id, std::string_view text) {
    if (id.field == SetupField::Argument)
        setOrErase(step.arguments, id.name, trim(text));
    else
        step.*settingOf(id.field).ofStep = trim(text);
}

LaunchSetup typedSetup(const Project& project, const std::string& kernel) {
    const auto stored = project.launches.find(kernel);
    return stored != project.launches.end() ? stored->second : LaunchSetup{};
}

} // namespace kp
