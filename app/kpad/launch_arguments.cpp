#include "app/kpad/launch_arguments.h"

#include "app/kpad/build_step.h"
#include "core/base/files.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/data/files/data_file.h"
#include "core/expr/expression.h"
#include "core/setup/argument_slots.h"
#include "core/setup/variable_buffers.h"

namespace kp::cli {
namespace {

/// A file on the command line is sought from the working folder, and one in a project from the project's.
NamedText withProjectPath(NamedText given, const Project& project) {
    given.text = withDataPath(given.text, [&](const std::string& name) {
        return fs::path(name).is_absolute() || name.starts_with('~')
                   ? name
                   : pathFrom(project.folder, absolutePath(name)).string();
    });
    return given;
}

/// "#2" stands for the name of the second parameter.
NamedText withParameterNames(NamedText given, const Kernel& kernel) {
    for (std::string* text : {&given.name, &given.text}) {
        if (!text->starts_with('#'))
            continue;
        const std::size_t end = std::min(text->find('.'), text->size());
        const std::uint64_t place = parseUnsigned(text->substr(1, end - 1)).value_or(0);
        if (place == 0 || place > kernel.parameters.size())
            throw badInput("There is no parameter {} in {}.", text->substr(0, end), signatureOf(kernel));
        text->replace(0, end, kernel.parameters[place - 1].name);
    }
    return given;
}

/// A file needs no @ here.
NamedText parseExpectation(std::string_view text) {
    NamedText expected = parseAssignment("--expect", text);
    const bool isFile =
        hasDataEnding(expected.text) || (contains(expected.text, ".") && regularFileStatus(expected.text));
    if (isFile && !expected.text.starts_with('@'))
        expected.text.insert(0, "@");
    return expected;
}

void requireVariable(const Kernel& kernel, const std::string& name) {
    std::vector<std::string> names;
    std::ranges::transform(settableVariables(kernel), std::back_inserter(names), &DeviceVariable::name);
    if (std::ranges::count(names, name) == 0)
        throw badInput(
            "--symbol: There is no __constant__ or __device__ variable {} that is not const. The source has {}.",
            quote(name), names.empty() ? "none" : join(names, ", "));
}

} // namespace

std::uint64_t parseCount(std::string_view option, const std::optional<std::string>& text, std::uint64_t most) {
    if (!text)
        return 0;
    const std::uint64_t count = parseUnsigned(*text).value_or(0);
    if (count == 0 || count > most) {
        throw badInput("{} must be a whole number from 1{}, not {}.", option,
                       most == UINT64_MAX ? "" : " to " + groupDigits(most), quote(*text));
    }
    return count;
}

NamedText parseAssignment(std::string_view option, std::string_view text) {
    const auto equals = std::min(text.find('='), text.size());
    NamedText assignment{std::string(trim(text.substr(0, equals))),
                         std::string(trim(text.substr(std::min(equals + 1, text.size()))))};
    if (assignment.name.empty() || assignment.text.empty())
        throw badInput("{} needs a name, '=' and a value, but got {}.", option, quote(text));
    return assignment;
}

void applyLaunchArguments(const LaunchArguments& arguments, const Kernel& kernel, Project& project) {
    LaunchSetup& setup = project.launches[kernel.name];
    for (const auto& [field, given] : arguments.texts) {
        const auto member = given && (field == SetupField::Reference || field == SetupField::Baseline)
                                ? FileMember::parse(*given)
                                : std::nullopt;
        if (given)
            *settingOf(field).text(setup) =
                member ? FileMember{pathFrom(project.folder, absolutePath(member->file)), member->name}.text() : *given;
    }
    for (const std::string& text : arguments.list(SetupField::Variable)) {
        const NamedText variable = parseAssignment("--var", text);
        setText(setup.variables, variable.name, variable.text);
        // Otherwise the project's value would stay in the argument while every expression took the new one.
        std::erase_if(setup.arguments, [&](const NamedText& argument) { return argument.name == variable.name; });
    }

    std::vector<NamedText> given;
    for (const std::string& text : arguments.list(SetupField::Argument))
        given.push_back(withProjectPath(withParameterNames(parseAssignment("--arg", text), kernel), project));
    for (const NamedText& argument : spreadOverSlots(kernel, given))
        setText(setup.arguments, argument.name, argument.text);

    for (const std::string& text : arguments.list(SetupField::Symbol)) {
        const NamedText symbol = withProjectPath(parseAssignment("--symbol", text), project);
        requireVariable(kernel, symbol.name);
        setText(setup.symbols, symbol.name, symbol.text);
    }
    for (const std::string& text : arguments.list(SetupField::Expected)) {
        const NamedText expected = withProjectPath(parseExpectation(text), project);
        setText(setup.check.expected, expected.name, expected.text);
    }
    project.failsOnNotFinite = project.failsOnNotFinite || arguments.failsOnNotFinite;

    if (arguments.seed) {
        const auto seed = parseUnsigned(*arguments.seed);
        if (!seed)
            throw badInput("--seed must be a whole number from 0, not {}.", quote(*arguments.seed));
        setup.seed = *seed;
    }
    if (arguments.timer)
        project.timing.method = parseChoice<TimingMethod>("--timer", *arguments.timer);
    if (arguments.l2)
        project.timing.l2 = parseChoice<L2State>("--l2", *arguments.l2);
    project.jit.optimizationLevel = arguments.jitLevel.value_or(project.jit.optimizationLevel);
    project.timeoutSeconds = arguments.timeoutSeconds.value_or(project.timeoutSeconds);
    validateTimeout(project.timeoutSeconds);
}

SimulationOptions simulationOptionsFor(const LaunchCommand& command) {
    const SimulatorArguments& arguments = command.simulator;
    if (arguments.sampleBlocks && !command.saves.empty())
        throw badInput("--save needs the whole result, but --sample-blocks computes only part of it. Leave one out.");
    return {.checks = arguments.checks,
            .profiles = arguments.profiles,
            .threads = static_cast<unsigned>(parseCount("--threads", arguments.threads, limits::simulatorThreads)),
            .sampleBlocks = parseCount("--sample-blocks", arguments.sampleBlocks, UINT64_MAX)};
}

bool needsSimulator(const LaunchCommand& command) {
    const SimulatorArguments& arguments = command.simulator;
    const std::string device = toLower(trim(command.device));
    const auto isSimulator = [](std::string_view each) { return trim(each) == "cpu" || trim(each).ends_with(":cpu"); };
    if (!device.empty() && std::ranges::all_of(splitList(device), isSimulator))
        return true;
    if (!arguments.checks && !arguments.profiles && !arguments.sampleBlocks && !command.gpu)
        return false;
    if (device != "auto") {
        const char* other = arguments.sampleBlocks ? "--sample-blocks" : "--gpu";
        throw badInput("{} works only on the simulator, but --device is {}. Leave --device out, or make it cpu.",
                       arguments.checks ? "--check" : (arguments.profiles ? "--profile" : other),
                       quote(command.device));
    }
    return true;
}

} // namespace kp::cli
