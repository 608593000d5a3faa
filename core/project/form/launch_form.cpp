#include "core/project/form/launch_form.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/kernel_list.h"
#include "core/project/project_launch.h"
#include "core/setup/argument_slots.h"
#include "core/setup/texture_text.h"
#include "core/setup/variable_buffers.h"
#include <map>

namespace kp {
namespace {

std::string textOr(const std::vector<NamedText>& list, std::string_view name) {
    const std::string* text = findText(list, name);
    return text != nullptr ? *text : std::string();
}

std::vector<std::string> choicesFor(const Type& type) {
    if (type.kind == TypeKind::Scalar && type.scalar == Scalar::Bool)
        return {"false", "true"};
    std::vector<std::string> names;
    for (const Enumerator& each : type.enumerators)
        names.push_back(each.name);
    return names;
}

std::string valueText(const std::vector<NamedText>& values, std::string_view name) {
    const std::string text = textOr(values, name);
    const auto count = parseUnsigned(text);
    return count ? groupDigits(*count) : text;
}

std::string bufferSizeText(const ArgumentSlot& slot, const LaunchPlan& plan) {
    const BufferArgument* given = plan.calls.front().bufferAt(slot.parameter, slot.offset);
    return given != nullptr ? formatBytes(plan.buffers.at(given->buffer).bytes()) : "";
}

std::string sizeText(const Dim3& size) {
    return size.volume() == size.x ? groupDigits(size.x) : toString(size);
}

std::string summarize(const LaunchPlan& plan) {
    return fmt::format("{} of {}{}", counted(plan.first().grid.volume(), "block"),
                       counted(plan.first().block.volume(), "thread"),
                       plan.buffers.empty() ? "" : fmt::format(", {} in buffers", formatBytes(plan.bufferBytes())));
}

bool assignTo(std::initializer_list<std::vector<FormField>*> lists, const SetupError& mistake) {
    for (std::vector<FormField>* fields : lists) {
        const auto found = std::ranges::find(*fields, FieldId{mistake.field(), mistake.name()}, &FormField::id);
        if (found != fields->end()) {
            found->problem = mistake.problem();
            return true;
        }
    }
    return false;
}

void assignProblem(LaunchForm& form, const SetupError& mistake) {
    if (assignTo({&form.arguments, &form.variables, &form.shape, &form.symbols}, mistake))
        return;
    form.problem = mistake.what();
    assignTo({&form.repetition, &form.cycles, &form.expected, &form.reference}, mistake);
    if (const std::uint64_t number = parseUnsigned(mistake.name()).value_or(0);
        mistake.field() == SetupField::Step && number >= 2)
        form.steps.at(number - 2).problem = mistake.problem();
}

FormField argumentField(const ArgumentSlot& slot, const std::vector<NamedText>& typed,
                        const std::vector<NamedText>& completed) {
    return {.id = {SetupField::Argument, slot.path},
            .type = slot.type.name,
            .typed = textOr(typed, slot.path),
            .guess = textOr(completed, slot.path),
            .choices = choicesFor(slot.type),
            .takesFile = slot.kind() == ArgumentKind::Buffer || slot.kind() == ArgumentKind::Texture,
            .isReal = slot.type.kind == TypeKind::Scalar && isFloating(slot.type.scalar),
            .blankMeaning = slot.kind() == ArgumentKind::TensorMap ? "tensormap(BUFFER, box=(ROWS, COLUMNS))" : ""};
}

FormField fieldOf(const LaunchSetting& setting, std::string typed, std::string guess) {
    return {.id = {setting.field},
            .typed = std::move(typed),
            .guess = std::move(guess),
            .blankMeaning = std::string(setting.row.blankMeaning)};
}

std::vector<FormField> fieldsOf(FormSection section, const LaunchSetup& typed, const LaunchSetup& completed = {}) {
    std::vector<FormField> fields;
    for (const LaunchSetting& setting : launchSettings()) {
        if (setting.row.section == section)
            fields.push_back(fieldOf(setting, setting.textIn(typed), setting.textIn(completed)));
    }
    return fields;
}

FormField& fieldAmong(std::vector<FormField>& fields, SetupField field) {
    return fields.at(std::ranges::find(fields, FieldId{field}, &FormField::id) - fields.begin());
}

StepForm describeStep(const Build& build, const StepSetup& step, const std::string& kernelBefore,
                      const LaunchSetup& completed) {
    StepForm form{step.kernel.empty() ? kernelBefore : step.kernel};
    try {
        const Kernel& kernel = findKernel(build.kernels, form.kernel);
        for (const ArgumentSlot& slot : argumentSlots(kernel))
            form.fields.push_back(argumentField(slot, argumentsBySlot(kernel, step.arguments), completed.arguments));
    } catch (const Error& failure) {
        form.problem = failure.what();
    }
    for (const LaunchSetting& setting : launchSettings()) {
        if (setting.ofStep != nullptr)
            form.fields.push_back(fieldOf(setting, step.*setting.ofStep,
                                          setting.row.section == FormSection::Shape ? setting.textIn(completed) : ""));
    }
    return form;
}

void describeChain(LaunchForm& form, const Build& build, const Kernel& kernel, const LaunchSetup& typed,
                   const PlannedLaunch* planned) {
    form.repetition = fieldsOf(FormSection::Repetition, typed);
    form.cycles = fieldsOf(FormSection::Cycles, typed);
    for (const StepSetup& step : typed.steps) {
        const std::size_t number = form.steps.size() + 1;
        form.steps.push_back(describeStep(build, step, form.steps.empty() ? kernel.name : form.steps.back().kernel,
                                          planned != nullptr ? planned->steps.at(number).setup : LaunchSetup()));
    }
}

void describeChecks(LaunchForm& form, const Build& build, const Kernel& kernel, const LaunchSetup& typed,
                    const PlannedLaunch* planned) {
    const CheckSetup& check = typed.check;
    const auto add = [&](const std::string& name, const std::string& type) {
        const FieldId id{SetupField::Expected, name};
        if (std::ranges::count(form.expected, id, &FormField::id) == 0)
            form.expected.push_back({.id = id,
                                     .type = type,
                                     .typed = textOr(check.expected, name),
                                     .takesFile = true,
                                     .blankMeaning = "a formula or a file"});
    };
    if (planned != nullptr) {
        const std::vector<BufferSpec>& buffers = planned->plan.buffers;
        for (const std::size_t output : planned->outputs)
            add(buffers[output].name, buffers[output].description());
        for (const BufferSpec& buffer : buffers)
            add(buffer.name, buffer.description());
    }
    for (const NamedText& expected : check.expected)
        add(expected.name, "");

    std::vector<std::string> others{std::string(pinnedRunText)};
    for (const Kernel& other : build.kernels) {
        if (other.name != kernel.name)
            others.push_back(other.name);
    }
    form.reference = fieldsOf(FormSection::Reference, typed);
    form.baseline = fieldsOf(FormSection::Baseline, typed);
    fieldAmong(form.reference, SetupField::Reference).choices = others;
    fieldAmong(form.baseline, SetupField::Baseline).choices = others;
}

/// So that a half-typed expectation leaves the buffers' rows in place.
std::optional<PlannedLaunch> planWithoutChecks(Project project, const Build& build, const Kernel& kernel) {
    project.launches[kernel.name].check = {};
    try {
        return planLaunch(project, build, kernel);
    } catch (const Error&) {
        return std::nullopt;
    }
}

void assignOrigins(std::vector<FormField>& fields, std::span<const Provenance> origins) {
    std::map<FieldId, FieldOrigin> byField;
    for (const Provenance& each : origins)
        byField[each.id] = each.origin;
    for (FormField& field : fields) {
        if (const auto found = byField.find(field.id); found != byField.end())
            field.origin = found->second;
    }
}

LaunchForm describeTyped(const Project& project, const Build& build, const Kernel& kernel) {
    const LaunchSetup typed = typedSetup(project, kernel.name);
    LaunchSetup completed = typed;
    const Project bare = withoutRateFormulas(project);
    std::optional<PlannedLaunch> planned;
    std::optional<SetupError> mistake;
    LaunchForm form;
    try {
        CompletedSetup guessed = completedSetupFor(bare, kernel, build.kernels);
        completed = std::move(guessed.setup);
        form.origins = std::move(guessed.origins);
        planned = planLaunch(bare, build, kernel);
    } catch (const SetupError& error) {
        mistake = error;
        planned = planWithoutChecks(bare, build, kernel);
    } catch (const Error& failure) {
        form.problem = failure.what();
    }

    const LaunchPlan* plan = planned ? &planned->plan : nullptr;
    if (planned) {
        form.values = planned->values;
        form.summary = summarize(*plan);
        form.launchCount = plan->launchCount();
    }
    const std::vector<NamedText>& values = form.values;
    const std::vector<NamedText> arguments = argumentsBySlot(kernel, typed.arguments);
    for (const ArgumentSlot& slot : argumentSlots(kernel)) {
        FormField& field = form.arguments.emplace_back(argumentField(slot, arguments, completed.arguments));
        field.value =
            plan && slot.type.kind == TypeKind::Pointer ? bufferSizeText(slot, *plan) : valueText(values, slot.path);
    }
    for (const NamedText& buffer : typed.buffers)
        form.arguments.push_back(
            {.id = {SetupField::Buffer, buffer.name},
             .type = "buffer",
             .typed = buffer.text,
             .value = plan ? formatBytes(plan->buffers[findBuffer(plan->buffers, buffer.name)].bytes()) : ""});
    const std::vector<DeviceVariable> settable = settableVariables(kernel);
    for (const DeviceVariable& variable : settable)
        form.symbols.push_back({.id = {SetupField::Symbol, variable.name},
                                .type = variable.type.name,
                                .typed = textOr(typed.symbols, variable.name),
                                .takesFile = true,
                                .blankMeaning = "as in the source"});
    for (const NamedText& symbol : typed.symbols) { // One that an edit took away can still be cleared.
        if (std::ranges::count(settable, symbol.name, &DeviceVariable::name) == 0)
            form.symbols.push_back({.id = {SetupField::Symbol, symbol.name}, .typed = symbol.text});
    }
    for (const auto& [name, text] : completed.variables)
        form.variables.push_back({.id = {SetupField::Variable, name},
                                  .typed = textOr(typed.variables, name),
                                  .guess = text,
                                  .value = valueText(values, name)});

    form.shape = fieldsOf(FormSection::Shape, typed, completed);
    if (planned) {
        const KernelLaunch& launch = plan->first();
        fieldAmong(form.shape, SetupField::Grid).value = sizeText(launch.grid);
        fieldAmong(form.shape, SetupField::Block).value = sizeText(launch.block);
        fieldAmong(form.shape, SetupField::Cluster).value = launch.cluster ? toString(*launch.cluster) : "";
        fieldAmong(form.shape, SetupField::SharedBytes).value =
            launch.sharedBytes > 0 ? formatBytes(launch.sharedBytes) : "";
    }
    describeChain(form, build, kernel, typed, planned ? &*planned : nullptr);
    describeChecks(form, build, kernel, typed, planned ? &*planned : nullptr);
    // These have a row only while they are wrong, as after a parameter was renamed, so that they can be mended.
    if (mistake && mistake->field() == SetupField::Pointers)
        form.arguments.push_back({.id = {SetupField::Pointers}, .typed = typed.pointers});
    if (mistake && mistake->field() == SetupField::Address)
        form.arguments.push_back({.id = {SetupField::Address, mistake->name()},
                                  .type = "address",
                                  .typed = textOr(typed.addresses, mistake->name())});
    if (mistake)
        assignProblem(form, *mistake);
    for (std::vector<FormField>* fields : {&form.arguments, &form.variables, &form.shape, &form.symbols})
        assignOrigins(*fields, form.origins);
    if (FormField& shared = fieldAmong(form.shape, SetupField::SharedBytes);
        !kernel.traits.usesDynamicShared && shared.origin == FieldOrigin::Guess)
        shared.origin.reset(); // Nothing is in doubt.
    for (std::size_t step = 0; planned && step < form.steps.size(); ++step)
        assignOrigins(form.steps[step].fields, planned->steps.at(step + 1).origins);
    for (FormField& symbol : form.symbols) {
        if (symbol.origin == FieldOrigin::Guess)
            symbol.blankMeaning = "the host sets it";
    }
    return form;
}

} // namespace

LaunchForm describeLaunch(const Project& project, const Build& build, const Kernel& kernel) {
    try {
        return describeTyped(project, build, kernelToLaunch(project, kernel));
    } catch (const SetupError& mistake) {
        Project guessing = project;
        guessing.launches[kernel.name].signature.clear();
        LaunchForm form = describeTyped(guessing, build, kernel);
        form.signatureProblem = mistake.problem();
        return form;
    }
}

} // namespace kp
