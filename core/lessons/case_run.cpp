#include "core/lessons/case_run.h"

#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/run/reference.h"
#include "core/setup/argument_slots.h"
#include "core/tune/configurator.h"

namespace kp {

namespace {

TuneSubject subjectOf(BuildFlow& builds, const BuildInput& input, const DeviceInfo& device,
                      const std::stop_token& stop) {
    TuneSubject subject{input, builds.build(input, targetToRun(input.project, device), stop)};
    if (!subject.built.build)
        throw badInput("{}", firstErrorOf(subject.built));
    subject.kernel = findKernel(subject.built.build->kernels, input.project.kernel);
    return subject;
}

/// With its build and its kernel, but not planned.
RunRequest requestWithValues(BuildFlow& builds, BuildInput input, const std::vector<NamedText>& values,
                             const DeviceInfo& device, const std::stop_token& stop) {
    TuneSubject subject = subjectOf(builds, input, device, stop);
    if (!values.empty()) {
        subject.input.project.tuning = {values};
        const Configurator configurator(subject);
        configurator.applyToBuild(values, input.project);
        subject = subjectOf(builds, input, device, stop);
        configurator.applyToLaunch(values, subject.kernel.name, input.project);
    }
    input.project.launches.try_emplace(subject.kernel.name);
    return {std::move(input), device, subject.built.build, subject.kernel};
}

bool isChecked(const LaunchSetup& setup) {
    return !setup.check.expected.empty() || !trim(setup.check.reference).empty();
}

/// The project's own kernel comes first.
std::vector<std::string> kernelsToJudge(const Project& project) {
    std::vector<std::string> kernels;
    if (!project.kernel.empty())
        kernels.push_back(project.kernel);
    for (const auto& [name, setup] : project.launches) {
        if (name != project.kernel && (isChecked(setup) || project.launches.size() == 1))
            kernels.push_back(name);
    }
    return kernels.empty() ? std::vector<std::string>{""} : kernels;
}

/// A variable that is checked, or that a formula reads, must start as the lesson's source has it.
void fixStartingValues(RunFlow& runs, PlannedLaunch& planned, double timeoutSeconds, const std::stop_token& stop) {
    for (BufferSpec& buffer : planned.plan.buffers) {
        const auto concernsIt = [&](const Expectation& each) {
            return each.contents.name == buffer.name ||
                   std::ranges::count(each.contents.formula.buffers, buffer.name) > 0;
        };
        if (buffer.fill != Fill::Initial || std::ranges::none_of(planned.checks.expectations, concernsIt))
            continue;
        Device& device = runs.open(simulatorInfo(), timeoutSeconds, stop);
        const auto values = std::make_shared<Bytes>(buffer.bytes());
        if (const auto variable = device.findVariable(device.load(planned.plan.module), buffer.symbol))
            device.read(variable->address, *values);
        buffer.fill = Fill::Data;
        buffer.data = {sha256Hex(asText(*values)),
                       [values, size = buffer.element.size](std::uint64_t first, std::span<std::uint8_t> target) {
                           std::copy_n(values->data() + first * size, target.size(), target.data());
                       }};
    }
}

LessonCase planCase(Workers workers, const BuildInput& input, const std::vector<NamedText>& values,
                    const std::stop_token& stop) {
    RunRequest model = requestWithValues(workers.builds, input, values, simulatorInfo(), stop);
    planRun(model, model.kernel);
    PlannedLaunch planned = *model.planned;
    for (const BufferSpec& buffer : planned.plan.buffers) {
        if (!buffer.symbol.empty() &&
            findText(model.input.project.launches[model.kernel.name].arguments, buffer.name) != nullptr)
            throw badInput("{} must be a parameter of {}.", buffer.name, model.kernel.name);
    }
    fixStartingValues(workers.runs, planned, input.project.timeoutSeconds, stop);
    model.planned = std::make_shared<PlannedLaunch>(std::move(planned));
    std::shared_ptr<const Reference> reference = findReference(workers.builds, model, SetupField::Reference, stop);
    return {input.project.kernel, values, std::move(model), std::move(reference)};
}

LessonCase planFirstCase(Workers workers, const Lesson& lesson, std::span<const Submission> models,
                         const std::string& kernel, const std::stop_token& stop) {
    std::string firstProblem;
    for (const Submission& model : models) {
        BuildInput input = inputFor(lesson, model);
        input.project.kernel = kernel;
        try {
            return planCase(workers, input, {}, stop);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::BadInput)
                throw;
            firstProblem = firstProblem.empty() ? error.what() : firstProblem;
        }
    }
    throw badInput("{}", firstProblem);
}

bool takesValue(const RunRequest& model, const NamedText& value) {
    TuneSubject subject{model.input, {.build = model.build}};
    subject.kernel = model.kernel;
    subject.input.project.tuning = {{value}};
    try {
        const Configurator configurator(subject);
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// Of several kernels, each takes the values that concern it. One that concerns none is left in, to be refused.
std::vector<NamedText> valuesFor(const LessonCase& first, std::span<const LessonCase> all,
                                 std::vector<NamedText> values) {
    std::erase_if(values, [&](const NamedText& value) {
        const auto takesIt = [&](const LessonCase& each) { return takesValue(each.model, value); };
        return all.size() > 1 && !takesIt(first) && std::ranges::any_of(all, takesIt);
    });
    return values;
}

/// The model's arguments, with whatever was guessed for them, and any that the lesson has for parameters still to come.
LaunchSetup setupLike(const RunRequest& model) {
    LaunchSetup setup = model.input.project.launches.at(model.kernel.name);
    const LaunchSetup& completed = model.planned->steps.front().setup;
    const std::vector<NamedText> taken = withoutStaleArguments(model.kernel, setup.arguments);
    std::erase_if(setup.arguments, [&](const NamedText& each) { return findText(taken, each.name) != nullptr; });
    setup.arguments.insert(setup.arguments.end(), completed.arguments.begin(), completed.arguments.end());
    setup.variables = completed.variables;
    setup.check = {};
    return setup;
}

/// Gives the place of the model's buffer among the submission's, where it puts it whatever type the kernel declares.
std::size_t adoptBuffer(BufferSpec wanted, bool isExpected, const std::string& kernel,
                        std::vector<BufferSpec>& buffers) {
    const bool isVariable = !wanted.symbol.empty();
    const auto own = std::ranges::find(buffers, wanted.name, &BufferSpec::name);
    if (own == buffers.end() && !isExpected) { // A formula may still read it.
        wanted.symbol.clear();
        buffers.push_back(std::move(wanted));
        return buffers.size() - 1;
    }
    if (!isVariable && (own == buffers.end() || !own->symbol.empty()))
        throw badInput("{} must be a pointer among the parameters of {}.", wanted.name, kernel);
    if (isVariable && (own == buffers.end() || own->symbol.empty() || own->bytes() != wanted.bytes()))
        throw badInput("{} must be a __device__ or __constant__ {}.", wanted.name, wanted.description());
    wanted.symbol = own->symbol;
    *own = std::move(wanted);
    return static_cast<std::size_t>(own - buffers.begin());
}

void adoptProblem(const PlannedLaunch& model, const std::string& kernel, PlannedLaunch& planned) {
    CheckPlan& checks = planned.checks = model.checks;
    checks.unchecked.clear();
    for (std::size_t index = 0; index < model.plan.buffers.size(); ++index) {
        const BufferSpec& wanted = model.plan.buffers[index];
        const bool isExpected = std::ranges::count(model.checks.expectations, index, &Expectation::buffer) > 0;
        const bool isUnchecked = std::ranges::count(model.checks.unchecked, index) > 0;
        // Any other variable is the model's own affair.
        const std::size_t place =
            wanted.fill != Fill::Initial || isExpected
                ? adoptBuffer(wanted, isExpected, kernel, planned.plan.buffers)
                : static_cast<std::size_t>(std::ranges::find(planned.plan.buffers, wanted.name, &BufferSpec::name) -
                                           planned.plan.buffers.begin());
        if (isUnchecked && place < planned.plan.buffers.size())
            checks.unchecked.push_back(place);
    }
    for (Expectation& expectation : checks.expectations)
        expectation.buffer = findBuffer(planned.plan.buffers, model.plan.buffers[expectation.buffer].name);
    for (const NamedText& value : model.values)
        setText(planned.values, value.name, value.text);
}

} // namespace

std::vector<LessonCase> planCases(Workers workers, const Lesson& lesson, std::span<const Submission> models,
                                  const std::stop_token& stop) {
    std::vector<LessonCase> firsts;
    for (const std::string& kernel : kernelsToJudge(lesson.project)) {
        LessonCase first = planFirstCase(workers, lesson, models, kernel, stop);
        first.decidesGoals = firsts.empty() || lesson.project.kernel.empty();
        if (firsts.empty() || first.model.kernel.name != firsts.front().model.kernel.name)
            firsts.push_back(std::move(first));
    }
    std::vector<LessonCase> cases;
    for (const LessonCase& first : firsts) {
        cases.push_back(first);
        for (const std::vector<NamedText>& all : lesson.project.lesson.cases) {
            if (const std::vector<NamedText> values = valuesFor(first, firsts, all); !values.empty())
                cases.push_back(planCase(workers, first.model.input, values, stop));
        }
    }
    return cases;
}

LessonCase planUnchecked(BuildFlow& builds, std::span<const LessonCase> cases, const std::vector<NamedText>& values,
                         const std::stop_token& stop) {
    const LessonCase& first = cases.front();
    const std::vector<NamedText> own = valuesFor(first, cases, values);
    RunRequest model = requestWithValues(builds, first.model.input, own, simulatorInfo(), stop);
    model.input.project.launches[model.kernel.name].check = {};
    planRun(model, model.kernel);
    return {first.kernel, own, std::move(model)};
}

RunRequest requestFor(BuildFlow& builds, BuildInput input, const LessonCase& lessonCase, const DeviceInfo& device,
                      const std::stop_token& stop) {
    const RunRequest& model = lessonCase.model;
    input.project.kernel = lessonCase.kernel;
    RunRequest request = requestWithValues(builds, std::move(input), lessonCase.values, device, stop);
    Project& project = request.input.project;
    project.launches[request.kernel.name] = setupLike(model);
    PlanContext context{.fallbacks = model.build->options.defines};
    for (const NamedText& value : model.planned->values)
        context.fallbacks.push_back({value.name, value.text});
    PlannedLaunch planned = planLaunch(project, *request.build, request.kernel, std::move(context));
    adoptProblem(*model.planned, request.kernel.name, planned);
    request.planned = std::make_shared<PlannedLaunch>(std::move(planned));
    request.reference = lessonCase.reference;
    return request;
}

} // namespace kp
