#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_step.h"
#include "app/kpad/run_report.h"
#include "core/base/text.h"
#include "core/debug/debugger.h"
#include "core/source/source_files.h"

#include <cmath>

namespace kp::cli {

namespace {

Dim3 parseIndex(std::string_view option, const std::optional<std::string>& text) {
    std::array<std::uint32_t, 3> index{};
    const std::string whole = text.value_or("0");
    const std::vector<std::string_view> parts = splitList(insideBrackets(whole, '(').value_or(whole));
    for (std::size_t axis = 0; axis < std::max<std::size_t>(parts.size(), 1); ++axis) {
        const std::optional<std::uint64_t> number =
            axis < std::min(parts.size(), index.size()) ? parseUnsigned(parts[axis]) : std::nullopt;
        if (!number || *number > UINT32_MAX)
            throw badInput("{} takes up to three whole numbers from 0, not {}.", option, quote(whole));
        index.at(axis) = static_cast<std::uint32_t>(*number);
    }
    return {index[0], index[1], index[2]};
}

ThreadId threadOf(const TraceCommand& command) {
    const std::uint64_t launch = parseUnsigned(command.launchNumber.value_or("1")).value_or(0);
    if (launch == 0)
        throw badInput("--launch must be a whole number from 1, not {}.", quote(command.launchNumber.value_or("")));
    return {launch - 1, parseIndex("--in-block", command.block), parseIndex("--thread", command.thread)};
}

/// A float keeps the digits of its text, which are the fewest that give it back.
Json valueJson(const debug::LineValue& value) {
    Json parsed = value.number && std::isfinite(value.number->toDouble()) ? Json::parse(value.text, nullptr, false)
                                                                          : Json(value.text);
    return parsed.is_discarded() ? Json(value.text) : parsed;
}

Json stepJson(const debug::PathStep& step) {
    using Kind = debug::LineValue::Kind;
    Json json{{"file", step.place.file},
              {"line", step.place.line},
              {"function", step.function},
              {"values", Json::object()},
              {"writes", Json::object()}};
    for (const debug::LineValue& value : step.values) {
        if (value.kind == Kind::Variable || value.kind == Kind::Memory)
            json[value.kind == Kind::Variable ? "values" : "writes"][value.name] = valueJson(value);
    }
    return json;
}

void printPath(const debug::Debugger& debugger, const Build& build, const Report& report) {
    constexpr std::size_t codeWidth = 60;
    constexpr std::size_t mostValues = 16;
    SourceFiles files;
    std::map<std::string, std::vector<std::string_view>> lines{{build.sourcePath, splitLines(build.source)}};
    debugger.forEachStep([&](const debug::PathStep& step) {
        if (const std::string* text = lines.contains(step.place.file) ? nullptr : files.text(step.place.file))
            lines[step.place.file] = splitLines(*text);
        const std::vector<std::string_view>& own = lines[step.place.file];
        const std::size_t index = static_cast<std::size_t>(step.place.line) - 1;
        std::string code = std::string(2 * std::min<std::size_t>(step.depth, 8), ' ') +
                           singleLine(trim(index < own.size() ? own[index] : ""));
        if (code.size() > codeWidth)
            code = singleLine(code.substr(0, codeWidth - 3)) + "...";
        const std::string file =
            step.place.file == build.sourcePath ? "" : fs::path(step.place.file).filename().string() + ':';
        const std::string values = singleLine(debug::describeValues(step.values, mostValues));
        report.print(fmt::format("{:>5}  {:{}}{}", file + std::to_string(step.place.line), code,
                                 values.empty() ? 1 : codeWidth + 2, values));
    });
}

void trace(const TraceCommand& command, LaunchStep& step, Report& report) {
    const ThreadId asked = threadOf(command);
    std::optional<RunRequest> planned = step.plan(report);
    if (!planned)
        return;
    RunRequest& run = *planned;
    debug::buildForDebugging(step.builds, run, {});

    debug::Debugger debugger(run, {});
    const auto element =
        command.element
            ? std::optional(concerning("--element", [&] { return debugger.parseElement(*command.element); }))
            : std::nullopt;
    const std::string remark = element ? debugger.goToElement(element->buffer, element->index, element->part, {})
                                       : debugger.goToThread(asked, {});
    if (!debugger.hasPlace())
        return report.fail(ExitStatus::KernelAtFault, remark);

    const debug::DebugView view = debugger.view();
    for (const std::string& note : view.notes)
        reportWarning(note, report);
    if (report.isJson()) {
        Json steps = Json::array();
        debugger.forEachStep([&](const debug::PathStep& each) { steps.push_back(stepJson(each)); });
        report["trace"] = {{"launch", view.thread.launch + 1},
                           {"block", dimensionsJson(view.thread.block)},
                           {"thread", dimensionsJson(view.thread.thread)},
                           {"writer", element ? Json(view.stop) : Json()},
                           {"steps", std::move(steps)}};
        return;
    }
    report.print(fmt::format("The path of {}{}, with the values that each line set:",
                             debug::describeThread(view.thread, view.grid, view.block),
                             view.launchCount > 1 ? fmt::format(" in launch {}", view.thread.launch + 1) : ""));
    printPath(debugger, *run.build, report);
    if (element)
        report.print(placePrefix(view.place.file, view.place.line) + remark);
}

} // namespace

void execute(const TraceCommand& command, Report& report) {
    startBuildReport(report);
    report["launch"] = nullptr;
    report["trace"] = nullptr;
    LaunchCommand simulated = command;
    simulated.device = "cpu";
    LaunchStep step(simulated);
    trace(command, step, report);
}

} // namespace kp::cli
