#include "app/kpad/run_report.h"

#include "app/kpad/build_step.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/device/statistics.h"
#include "core/run/guesses.h"

namespace kp::cli {
namespace {

std::string sparkline(std::span<const double> samples) {
    constexpr std::array<std::string_view, 9> bars{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const std::vector<std::size_t> counts = makeHistogram(samples, 24).counts;
    const std::size_t tallest = *std::max_element(counts.begin(), counts.end());
    std::string line;
    for (const std::size_t count : counts)
        line += bars.at((count * (bars.size() - 1) + tallest - 1) / tallest);
    return line;
}

Json reportSteps(const PlannedLaunch& planned, const Report& report) {
    Json steps = Json::array();
    for (const KernelCall& call : planned.plan.calls) {
        if (call.step != steps.size())
            continue;
        const PlannedStep& step = planned.steps.at(call.step);
        steps.push_back({{"kernel", step.kernel},
                         {"grid", dimensionsJson(call.launch.grid)},
                         {"block", dimensionsJson(call.launch.block)},
                         {"launches", step.launches}});
        if (planned.plan.launchCount() > 1)
            narrate(report, fmt::format("  Step {}: {}<<<({}), ({}), {}>>>, {}", steps.size(), step.kernel,
                                        toString(call.launch.grid), toString(call.launch.block),
                                        call.launch.sharedBytes, counted(step.launches, "launch", "launches")));
    }
    return steps;
}

Json originsJson(std::span<const Provenance> origins) {
    Json object = Json::object();
    for (const Provenance& each : origins)
        object[keyOf(each.id)] = nameOf(each.origin);
    return object;
}

Json findingJson(const Finding& finding) {
    Json json{{"kind", nameOf(finding.kind)},
              {"file", finding.file},
              {"line", finding.line},
              {"message", finding.message},
              {"other_file", finding.otherFile},
              {"other_line", finding.otherLine},
              {"count", finding.count}};
    json["block"] = finding.culprit ? dimensionsJson(finding.culprit->thread.block) : Json();
    json["thread"] = finding.culprit ? dimensionsJson(finding.culprit->thread.thread) : Json();
    return json;
}

std::string describeFinding(const Finding& finding) {
    std::string text =
        placePrefix(finding.file, finding.line) + (isHint(finding.kind) ? "hint: " : "") + finding.message;
    if (finding.count > 1 && !isHint(finding.kind))
        text += fmt::format(" ({} times)", groupDigits(finding.count));
    if (!finding.otherFile.empty() && (finding.otherFile != finding.file || finding.otherLine != finding.line)) {
        text += fmt::format("\n{}note: {}", placePrefix(finding.otherFile, finding.otherLine),
                            describeOtherPlace(finding.kind));
    }
    return text;
}

} // namespace

Json dimensionsJson(const Dim3& size) {
    return {size.x, size.y, size.z};
}

void narrate(const Report& report, std::string_view line) {
    if (!report.isJson())
        Report::tell(line);
}

std::string placePrefix(const std::string& file, int line) {
    return file.empty() ? "" : fmt::format("{}:{}: ", file, line);
}

void startRunReport(Report& report) {
    startBuildReport(report);
    report["device"] = nullptr;
    report["launch"] = nullptr;
    report["reference"] = nullptr;
    report["guessed"] = Json::array();
    report["module"] = nullptr;
    report["written"] = Json::array();
    report["output"] = "";
    report["output_truncated"] = false;
    report["findings"] = Json::array();
    report["hints"] = Json::array();
    report["timing"] = nullptr;
    report["prediction"] = nullptr;
    report["counters"] = nullptr;
    report["simulation_ms"] = nullptr;
    report["simulation"] = nullptr;
    report["profile"] = nullptr;
    report["lines_not_run"] = nullptr;
    report["verdict"] = nullptr;
    report["checks"] = Json::array();
    report["baseline"] = nullptr;
    report["roofline"] = nullptr;
    report["history_id"] = nullptr;
}

void reportPlan(const Kernel& kernel, const LaunchSetup& setup, const PlannedLaunch& planned, Report& report) {
    const LaunchPlan& plan = planned.plan;
    narrate(
        report,
        fmt::format("{}<<<({}), ({}), {}>>>{}", kernel.label(), toString(plan.first().grid),
                    toString(plan.first().block), plan.first().sharedBytes,
                    plan.first().cluster ? fmt::format(" in clusters of ({})", toString(*plan.first().cluster)) : ""));
    const auto describe = [&](const std::vector<NamedText>& list) {
        Json object = Json::object();
        for (const NamedText& item : list) {
            object[item.name] = item.text;
            if (item.text == item.name && findText(setup.variables, item.name) != nullptr)
                continue;
            const std::string* value = findText(planned.values, item.name);
            const bool isPlain = value == nullptr || *value == item.text || *value + ".0" == item.text;
            narrate(report, fmt::format("  {} = {}{}", item.name, item.text, isPlain ? "" : " = " + *value));
        }
        return object;
    };
    Json values = Json::object();
    for (const NamedText& value : planned.values)
        values[value.name] = value.text;
    Json buffers = Json::array();
    for (const BufferSpec& buffer : plan.buffers)
        buffers.push_back(
            {{"name", buffer.name}, {"type", buffer.element.name}, {"shape", buffer.shape}, {"bytes", buffer.bytes()}});
    report["launch"] = {{"kernel", kernel.name},
                        {"grid", dimensionsJson(plan.first().grid)},
                        {"block", dimensionsJson(plan.first().block)},
                        {"cluster", plan.first().cluster ? dimensionsJson(*plan.first().cluster) : Json()},
                        {"shared_bytes", plan.first().sharedBytes},
                        {"variables", describe(setup.variables)},
                        {"arguments", describe(setup.arguments)},
                        {"values", values},
                        {"buffers", buffers},
                        {"symbols", describe(setup.symbols)},
                        {"steps", reportSteps(planned, report)}};
}

void reportOrigins(const RunRequest& run, Report& report) {
    const std::vector<Provenance>& origins = run.planned->steps.front().origins;
    const std::optional<LaunchSite>& site = run.kernel.site;
    const bool isSiteUsed = site && !fieldsFrom(FieldOrigin::Source, origins).empty();
    report["launch"]["site"] = isSiteUsed ? Json{{"file", site->file}, {"line", site->line}} : Json();
    report["launch"]["origins"] = originsJson(origins);
    for (const auto& [origin, heading] : std::initializer_list<std::pair<FieldOrigin, std::string>>{
             {FieldOrigin::Given, "Given"},
             {FieldOrigin::Recorded, "Recorded"},
             {FieldOrigin::Source, "From " + (site ? describeSite(*site, *run.build) : "the source")},
             {FieldOrigin::Guess, "Guessed"}}) {
        std::vector<FieldId> fields = fieldsFrom(origin, origins);
        if (!run.kernel.traits.usesDynamicShared && run.plan().first().sharedBytes == 0)
            std::erase(fields, FieldId{SetupField::SharedBytes});
        if (!fields.empty())
            narrate(report, fmt::format("  {}: {}.", heading, listFields(fields)));
    }
}

void reportReference(const Reference& reference, Report& report) {
    const KernelLaunch& launch = reference.plan.first();
    report["reference"] = {{"name", reference.name},
                           {"grid", dimensionsJson(launch.grid)},
                           {"block", dimensionsJson(launch.block)},
                           {"shared_bytes", launch.sharedBytes},
                           {"origins", originsJson(reference.origins)}};
    if (reference.results)
        report["reference"].update({{"grid", nullptr}, {"block", nullptr}, {"shared_bytes", nullptr}});
    narrate(report, describeReference(reference));
}

Json fieldsJson(std::span<const FieldId> fields) {
    Json keys = Json::array();
    for (const FieldId& field : fields)
        keys.push_back(keyOf(field));
    return keys;
}

void reportDevice(const DeviceInfo& device, bool isFallback, Report& report) {
    const bool isGpu = device.id.kind == DeviceKind::Gpu;
    report["host"] = device.id.host.empty() ? Json() : Json(device.id.host);
    report["device"] = isGpu ? device.name : std::string(nameOf(device.id.kind));
    if (!isGpu && isFallback)
        narrate(report, "There is no GPU, so this runs on the CPU simulator.");
}

void reportLaunch(const RunResult& result, Report& report) {
    report["output"] = result.output;
    report["output_truncated"] = result.isOutputCut;
    if (result.resources.registers > 0) { // A launch that timed out reports nothing.
        const ModuleLoad& load = result.moduleLoad;
        report["module"] = {
            {"load_ms", load.milliseconds}, {"jit_log", load.jitLog}, {"registers", result.resources.registers}};
        if (!load.jitLog.empty())
            narrate(report, load.jitLog);
        narrate(report, fmt::format("On {}: loaded in {}, {}", report["device"].get<std::string>(),
                                    formatMilliseconds(load.milliseconds), describeResources(result.resources)));
    }
    if (!report.isJson()) {
        std::fwrite(result.output.data(), 1, result.output.size(), stdout);
        std::fflush(stdout);
    }
    if (result.isOutputCut)
        Report::tell(describeCutOutput());
    if (!result.assertOutput.empty())
        Report::tell(trim(result.assertOutput));
}

void reportPreview(const BufferSpec& buffer, ByteView elements, Report& report) {
    constexpr std::size_t mostLanes = 8;
    const std::vector<Lane>& lanes = buffer.element.lanes;
    std::vector<std::string> shown;
    for (std::size_t start = 0; start < elements.size(); start += buffer.element.size) {
        std::vector<std::string> values;
        for (const Lane& lane : std::span(lanes).first(std::min(lanes.size(), mostLanes)))
            values.push_back(formatScalar(lane.scalar, elements.data() + start + lane.offset));
        shown.push_back(lanes.size() == 1
                            ? values.front()
                            : fmt::format("({}{})", join(values, ", "), lanes.size() > mostLanes ? ", ..." : ""));
    }
    narrate(report, fmt::format("  {} is now {} {}{}", buffer.name, buffer.description(), join(shown, ", "),
                                shown.size() < buffer.elementCount() ? ", ..." : ""));
}

void reportTiming(const Timing& timing, const PlannedLaunch& planned, Report& report) {
    const Work& work = planned.work;
    const Statistics statistics = summarize(timing.samplesUs);
    std::string headline = fmt::format("{} median, ± {:.1f}%, {}", formatMicroseconds(statistics.median),
                                       100 * statistics.relativeSpread(), counted(timing.samplesUs.size(), "sample"));
    const auto rate = [&](std::optional<double> amount, std::string_view unit) {
        if (!amount || statistics.median <= 0)
            return Json();
        const double perSecond = *amount / statistics.median * 1e6;
        headline += ", " + rateQuantity(perSecond, unit).text();
        return Json(perSecond / 1e9);
    };
    report["timing"] = {{"median_us", statistics.median},      {"samples", timing.samplesUs.size()},
                        {"method", nameOf(timing.method)},     {"min_us", statistics.minimum},
                        {"p25_us", statistics.lowerQuartile},  {"p75_us", statistics.upperQuartile},
                        {"max_us", statistics.maximum},        {"l2", nameOf(timing.l2)},
                        {"clock_mhz", timing.clockMHz},        {"stop_reason", nameOf(timing.stopReason)},
                        {"gb_per_s", rate(work.bytes, "B/s")}, {"gflop_per_s", rate(work.flops, "FLOP/s")},
                        {"steps_us", timing.stepsUs}};
    narrate(report, headline);
    narrate(report, fmt::format("  {}  from {}; the slowest took {}", sparkline(timing.samplesUs),
                                formatMicroseconds(statistics.minimum), formatMicroseconds(statistics.maximum)));
    for (std::size_t index = 0; index < timing.stepsUs.size(); ++index) {
        const PlannedStep& step = planned.steps.at(index);
        narrate(report, fmt::format("  Step {}: {} for {} of {}", index + 1, formatMicroseconds(timing.stepsUs[index]),
                                    counted(step.launches, "launch", "launches"), step.kernel));
    }
    narrate(report, "  " + describeMethod(timing));
}

void reportHints(std::span<const Finding> hints, Report& report) {
    for (const Finding& hint : hints) {
        report["hints"].push_back(findingJson(hint));
        narrate(report, describeFinding(hint));
    }
}

void reportFindings(std::span<const Finding> findings, std::string_view hint, Report& report, const Run* run) {
    std::vector<std::string> lines;
    if (run != nullptr && report.isJson() && !guessesBehind(*run).empty())
        lines.push_back(describeGuesses(guessesBehind(*run)));
    for (const Finding& finding : findings) {
        Json json = findingJson(finding);
        json["guessed"] = fieldsJson(run != nullptr ? guessesBehind(*run, finding) : std::vector<FieldId>());
        report["findings"].push_back(std::move(json));
        lines.push_back(describeFinding(finding));
    }
    if (!hint.empty())
        lines.emplace_back(hint);
    const bool isUnsupported = std::any_of(findings.begin(), findings.end(),
                                           [](const Finding& each) { return each.kind == FindingKind::Unsupported; });
    const std::string summary =
        isUnsupported ? "The code cannot be run on this device." : counted(findings.size(), "finding") + '.';
    // Editors follow a place only at the start of a line, where the error has the program's name.
    narrate(report, join(lines, "\n"));
    report.fail(isUnsupported ? ExitStatus::BadInput : ExitStatus::KernelAtFault,
                report.isJson() ? join(lines, "\n") : summary);
}

} // namespace kp::cli
