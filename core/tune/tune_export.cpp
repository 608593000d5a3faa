#include "core/tune/tune_export.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/data/files/csv_writer.h"
#include <nlohmann/json.hpp>

namespace kp {

namespace {

using Json = nlohmann::ordered_json;

/// A number where the text is one as JSON spells it.
Json valueJson(const std::string& text) {
    const Json parsed = Json::parse(text, nullptr, false);
    return parsed.is_number() ? parsed : Json(text);
}

Json configJson(const Config& config) {
    Json object = Json::object();
    for (const NamedText& value : config)
        object[value.name] = valueJson(value.text);
    return object;
}

Json trialJson(const TuneResult& result, std::size_t index) {
    const Trial& trial = result.trials[index];
    const auto resource = [&](std::uint32_t KernelResources::*member) {
        return trial.resources ? Json((*trial.resources).*member) : Json();
    };
    const Counts counts = trial.counts.value_or(Counts());
    const auto count = [&](std::uint64_t value) { return trial.counts ? Json(value) : Json(); };
    return {{"config", configJson(result.configOf(trial))},
            {"status", nameOf(trial.status)},
            {"median_us", trial.medianUs ? Json(*trial.medianUs) : Json()},
            {"best", result.isBest(index)},
            {"tied", trial.isTied},
            {"dropped", trial.wasDropped},
            {"registers", resource(&KernelResources::registers)},
            {"shared_bytes", resource(&KernelResources::sharedBytes)},
            {"local_bytes", resource(&KernelResources::localBytes)},
            {"instructions", count(counts.instructions)},
            {"global_load_sectors", count(counts.globalLoads.actual)},
            {"global_store_sectors", count(counts.globalStores.actual)},
            {"shared_wavefronts", count(counts.traffic(MemorySpace::Shared).actual)},
            {"message", trial.note},
            {"device", trial.device}};
}

bool isCsv(const fs::path& file) {
    const std::string ending = toLower(file.extension().native());
    if (ending != ".csv" && ending != ".json")
        throw badInput("{} must end in .csv or .json.", quote(file.string()));
    return ending == ".csv";
}

} // namespace

Json tuneJson(const TuneResult& result) {
    const auto winner = [&](std::optional<std::size_t> trial) { return trial ? trialJson(result, *trial) : Json(); };
    Json sweeps = Json::array();
    for (const Sweep& sweep : result.sweeps()) {
        Json values = Json::array();
        std::ranges::transform(sweep.values, std::back_inserter(values), valueJson);
        sweeps.push_back(
            {{"name", sweep.name}, {"role", nameOf(sweep.role)}, {"is_size", sweep.isSize}, {"values", values}});
    }
    Json trials = Json::array();
    for (std::size_t index = 0; index < result.trials.size(); ++index)
        trials.push_back(trialJson(result, index));
    Json problems = Json::array();
    for (const TunedProblem& problem : result.problems)
        problems.push_back(
            {{"sizes", configJson(problem.sizes)}, {"held_to", problem.comparedWith}, {"best", winner(problem.best)}});
    return {{"device", result.isSimulated      ? Json("cpu")
                       : result.device.empty() ? Json()
                                               : Json(result.device)},
            {"sweeps", sweeps},
            {"candidates", result.candidates},
            {"compiled", result.compiled},
            {"resumed", result.resumed},
            {"stopped", result.wasStopped},
            {"time_ms", result.milliseconds},
            {"results", trials},
            {"problems", problems},
            {"best", winner(result.best())}};
}

std::string tuneCsv(const TuneResult& result) {
    std::string text;
    for (std::size_t index = 0; index < result.trials.size(); ++index) {
        std::vector<std::string> names;
        std::vector<std::string> cells;
        for (const NamedText& value : result.configOf(result.trials[index])) {
            names.push_back(csvCell(value.name));
            cells.push_back(csvCell(value.text));
        }
        Json fields = trialJson(result, index);
        fields.erase("config");
        for (const auto& field : fields.items()) {
            const Json& value = field.value();
            names.push_back(field.key());
            cells.push_back(value.is_string() ? csvCell(value.get<std::string>())
                            : value.is_null() ? ""
                                              : value.dump());
        }
        if (index == 0)
            text += join(names, ",") + '\n';
        text += join(cells, ",") + '\n';
    }
    return text;
}

void requireExportable(const fs::path& file) {
    isCsv(file);
    const AtomicFile neverCommitted(file);
}

void exportResults(const TuneResult& result, const fs::path& file) {
    const std::string text =
        isCsv(file) ? tuneCsv(result) : tuneJson(result).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
    writeFileAtomically(file, asBytes(text));
}

} // namespace kp
