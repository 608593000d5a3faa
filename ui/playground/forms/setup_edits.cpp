#include "ui/playground/forms/setup_edits.h"

#include "core/base/text.h"
#include "core/machine/run_flow.h"
#include "core/setup/argument_slots.h"
#include <algorithm>

namespace kp::ui {

namespace {

void setOrErase(std::vector<NamedText>& list, const std::string& name, std::string_view text) {
    if (text.empty())
        std::erase_if(list, [&](const NamedText& each) { return each.name == name; });
    else
        setText(list, name, std::string(text));
}

/// The fields that the first launch and a step both have.
template <typename Setup>
void setCallField(Setup& setup, const FieldId& id, std::string_view text) {
    using enum SetupField;
    const std::map<SetupField, std::string*> texts{{Grid, &setup.grid},       {Block, &setup.block},
                                                   {Cluster, &setup.cluster}, {SharedBytes, &setup.sharedBytes},
                                                   {Repeat, &setup.repeat},   {Swap, &setup.swap}};
    if (id.field == Argument)
        setOrErase(setup.arguments, id.name, text);
    else
        *texts.at(id.field) = text;
}

void setRunField(LaunchSetup& setup, const FieldId& id, std::string_view text) {
    using enum SetupField;
    CheckSetup& check = setup.check;
    const std::map<SetupField, std::string*> texts{{BytesMoved, &setup.bytesMoved},
                                                   {Flops, &setup.flops},
                                                   {Signature, &setup.signature},
                                                   {Cycles, &setup.cycles},
                                                   {Reference, &check.reference},
                                                   {Baseline, &check.baseline},
                                                   {RelativeTolerance, &check.relativeTolerance},
                                                   {AbsoluteTolerance, &check.absoluteTolerance}};
    const std::map<SetupField, std::vector<NamedText>*> lists{{Variable, &setup.variables},
                                                              {SetupField::Symbol, &setup.symbols},
                                                              {Slider, &setup.sliders},
                                                              {Expected, &check.expected}};
    if (texts.contains(id.field))
        *texts.at(id.field) = text;
    else if (lists.contains(id.field))
        setOrErase(*lists.at(id.field), id.name, text);
    else
        setCallField(setup, id, text);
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
        setRunField(setup, id, trim(text));
    });
}

void setField(StepSetup& step, const FieldId& id, std::string_view text) {
    setCallField(step, id, trim(text));
}

LaunchSetup typedSetup(const Project& project, const std::string& kernel) {
    const auto stored = project.launches.find(kernel);
    return stored != project.launches.end() ? stored->second : LaunchSetup{};
}

} // namespace kp::ui
