#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/inspect_report.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/project/project_file.h"
#include "core/run/run_history.h"

namespace kp::cli {

namespace {

std::int64_t runNumber(std::string_view text) {
    const auto number = parseUnsigned(text.starts_with("run:") ? text.substr(4) : text);
    if (!number || *number > INT64_MAX)
        throw badInput("{} is no run's number. 'kpad history list' has them.", quote(text));
    return static_cast<std::int64_t>(*number);
}

/// The file itself need not exist any longer.
fs::path sourceOf(const std::string& file) {
    if (file.empty())
        return {};
    return isProjectFile(file) ? openProject(file).sourcePath : absolutePath(file);
}

Json predictionJson(const RecordedPrediction& prediction) {
    return {{"gpu", prediction.gpu},
            {"at", prediction.sizes.empty() ? Json() : Json(prediction.sizes)},
            {"time_us", prediction.timeUs},
            {"in_doubt", !prediction.isTrusted}};
}

std::string timeTextOf(const RunRecord& record) {
    if (record.timing)
        return formatMicroseconds(record.timing->medianUs);
    return record.prediction ? "predicted " + describe(*record.prediction) : "";
}

Json recordJson(const RunRecord& record) {
    const RecordedTime time = record.timing.value_or(RecordedTime());
    const auto timed = [&](double value) { return record.timing ? Json(value) : Json(); };
    return {{"id", record.id},
            {"time", record.time},
            {"source", record.sourcePath.string()},
            {"kernel", record.kernel},
            {"device", record.device},
            {"launch", record.shape},
            {"build_id", record.buildId},
            {"verdict", nameOf(record.verdict)},
            {"message", record.note},
            {"median_us", timed(time.medianUs)},
            {"p25_us", timed(time.lowerQuartileUs)},
            {"p75_us", timed(time.upperQuartileUs)},
            {"registers", record.resources.registers},
            {"shared_bytes", record.resources.sharedBytes},
            {"local_bytes", record.resources.localBytes},
            {"pinned", record.isPinned},
            {"prediction", record.prediction ? predictionJson(*record.prediction) : Json()}};
}

void reportRuns(std::span<const RunRecord> records, Report& report) {
    std::vector<std::vector<std::string>> rows{
        {"Run", "When", "Source", "Kernel", "Verdict", "Time", "Registers", "Device", ""}};
    for (const RunRecord& record : records) {
        report["runs"].push_back(recordJson(record));
        rows.push_back({std::to_string(record.id), formatAge(std::chrono::seconds(secondsSinceEpoch() - record.time)),
                        record.sourcePath.filename().string(), record.kernel, std::string(nameOf(record.verdict)),
                        timeTextOf(record), std::to_string(record.resources.registers), record.device,
                        record.isPinned ? "pinned" : ""});
    }
    report.print(records.empty() ? "There are no runs." : formatTable(rows, "rllllrr"));
}

void show(History& history, std::int64_t id, Report& report) {
    const RunRecord record = history.find(id);
    reportRuns({&record, 1}, report);
    report.print(record.note);
    report["texts"] = Json::array();
    for (const Difference& text : compareRuns(history, id, id).texts) {
        report["texts"].push_back({{"name", text.name}, {"text", text.left}});
        report.print(fmt::format("\n--- {}\n{}", text.name, trim(text.left)));
    }
}

void compare(History& history, std::int64_t left, std::int64_t right, Report& report) {
    const RunComparison comparison = compareRuns(history, left, right);
    report["runs"] = {recordJson(history.find(left)), recordJson(history.find(right))};
    std::vector<std::vector<std::string>> rows{{"", fmt::format("Run {}", left), fmt::format("Run {}", right)}};
    for (const Difference& fact : comparison.facts)
        rows.push_back({fact.name, fact.left, fact.right});
    report.print(formatTable(rows));
    report["diffs"] = Json::array();
    for (const Difference& text : comparison.texts) {
        if (const std::string diff = unifiedDiff(text.left, text.right); !diff.empty()) {
            report["diffs"].push_back({{"of", text.name}, {"text", diff}});
            report.print(
                fmt::format("\n--- {0} of run {1}\n+++ {0} of run {2}\n{3}", text.name, left, right, trim(diff)));
        }
    }
}

void restore(History& history, std::int64_t id, const fs::path& folder, Report& report) {
    const fs::path project = restoreRun(history.inputsOf(id), absolutePath(folder));
    report["project"] = project.string();
    report.print(project.string());
}

void clear(History& history, const HistoryCommand& command, Report& report) {
    if (command.file.empty() != command.clearsAll)
        throw badInput("Name the source whose runs are to go, or give --all.");
    const std::int64_t removed = history.clear(sourceOf(command.file));
    report["removed"] = removed;
    report.print(fmt::format("Removed {}.", counted(static_cast<std::uint64_t>(removed), "run")));
}

} // namespace

void execute(const HistoryCommand& command, Report& report) {
    using enum HistoryCommand::Action;
    report["runs"] = Json::array();
    const std::int64_t id = command.runs.empty() ? 0 : runNumber(command.runs.front());
    History history(Environment::detect().historyFile);
    switch (command.action) {
    case List:
        return reportRuns(history.list(sourceOf(command.file)), report);
    case Show:
        return show(history, id, report);
    case Compare:
        return compare(history, id, runNumber(command.runs.back()), report);
    case Restore:
        return restore(history, id, command.folder, report);
    case Pin:
    case Unpin:
        history.setPinned(id, command.action == Pin);
        return reportRuns(std::array{history.find(id)}, report);
    case Clear:
        return clear(history, command, report);
    }
}

} // namespace kp::cli
