#include "core/tune/tune_export.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/data/files/csv_writer.h"

#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>

namespace kp {

namespace {

using JsonWriter = rapidjson::PrettyWriter<rapidjson::StringBuffer>;

struct ExportField {
    const char* name;
    std::string value; ///< As JSON spells it, and empty for null; or else a text.
    bool isText = false;
};

std::vector<ExportField> fieldsOf(const TuneResult& result, std::size_t index) {
    const Trial& trial = result.trials[index];
    const KernelResources used = trial.resources.value_or(KernelResources());
    const Counts counts = trial.counts.value_or(Counts());
    const auto resource = [&](std::uint32_t value) { return trial.resources ? std::to_string(value) : ""; };
    const auto count = [&](std::uint64_t value) { return trial.counts ? std::to_string(value) : ""; };
    return {{"status", std::string(nameOf(trial.status)), true},
            {"median_us", trial.medianUs ? fmt::to_string(*trial.medianUs) : ""},
            {"best", fmt::to_string(result.isBest(index))},
            {"tied", fmt::to_string(trial.isTied)},
            {"dropped", fmt::to_string(trial.wasDropped)},
            {"registers", resource(used.registers)},
            {"shared_bytes", resource(used.sharedBytes)},
            {"local_bytes", resource(used.localBytes)},
            {"instructions", count(counts.instructions)},
            {"global_load_sectors", count(counts.globalLoads.actual)},
            {"global_store_sectors", count(counts.globalStores.actual)},
            {"shared_wavefronts", count(counts.traffic(MemorySpace::Shared).actual)},
            {"message", trial.note, true},
            {"device", trial.device, true},
            {"predicted_us", trial.predictedUs() ? fmt::to_string(trial.predictedUs().value_or(0)) : ""},
            {"measure_first", fmt::to_string(result.isWorthMeasuring(index))}};
}

void writeJson(JsonWriter& json, const std::string& value, bool isText) {
    if (isText) {
        const std::string valid = withOnlyAllowed(
            value, [](char32_t) { return true; }, "\uFFFD");
        json.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
    } else if (value.empty()) {
        json.Null();
    } else {
        json.RawValue(value.data(), value.size(), rapidjson::kNumberType);
    }
}

void writeFields(JsonWriter& json, const std::vector<ExportField>& fields) {
    for (const ExportField& field : fields) {
        json.Key(field.name);
        writeJson(json, field.value, field.isText);
    }
}

/// A number where the text is one as JSON spells it.
void writeSweptValue(JsonWriter& json, const std::string& text) {
    rapidjson::StringStream stream(text.c_str());
    rapidjson::BaseReaderHandler<> anything;
    const bool isNumber =
        text.find_first_not_of("0123456789+-.eE") == npos && !rapidjson::Reader().Parse(stream, anything).IsError();
    writeJson(json, text, !isNumber);
}

void writeConfig(JsonWriter& json, const char* name, const Config& config) {
    json.Key(name);
    json.StartObject();
    for (const NamedText& value : config) {
        writeJson(json, value.name, true);
        writeSweptValue(json, value.text);
    }
    json.EndObject();
}

void writeTrial(JsonWriter& json, const TuneResult& result, std::optional<std::size_t> trial) {
    if (!trial)
        return writeJson(json, {}, false);
    json.StartObject();
    writeConfig(json, "config", result.configOf(result.trials[*trial]));
    writeFields(json, fieldsOf(result, *trial));
    json.EndObject();
}

void writeList(JsonWriter& json, const char* name, std::size_t count,
               const std::function<void(std::size_t)>& writeItem) {
    json.Key(name);
    json.StartArray();
    for (std::size_t index = 0; index < count; ++index)
        writeItem(index);
    json.EndArray();
}

/// A row for each candidate, under a header.
std::string tuneCsv(const TuneResult& result) {
    std::string text;
    for (std::size_t index = 0; index < result.trials.size(); ++index) {
        std::vector<std::string> names;
        std::vector<std::string> cells;
        for (const NamedText& value : result.configOf(result.trials[index])) {
            names.push_back(csvCell(value.name));
            cells.push_back(csvCell(value.text));
        }
        for (const ExportField& field : fieldsOf(result, index)) {
            names.emplace_back(field.name);
            cells.push_back(csvCell(field.value));
        }
        if (index == 0)
            text += join(names, ",") + '\n';
        text += join(cells, ",") + '\n';
    }
    return text;
}

bool isCsv(const fs::path& file) {
    const std::string ending = toLower(file.extension().native());
    if (ending != ".csv" && ending != ".json")
        throw badInput("{} must end in .csv or .json.", quote(file.string()));
    return ending == ".csv";
}

} // namespace

std::string tuneJson(const TuneResult& result) {
    rapidjson::StringBuffer text;
    JsonWriter json(text);
    json.SetIndent(' ', 2);
    json.StartObject();
    const std::string device = result.isSimulated ? "cpu" : result.device;
    writeFields(json, {{"device", device, !device.empty()},
                       {"predicted_for", result.predictedFor, !result.predictedFor.empty()}});
    writeList(json, "sweeps", result.sweeps().size(), [&](std::size_t index) {
        const Sweep& sweep = result.sweeps()[index];
        json.StartObject();
        writeFields(json, {{"name", sweep.name, true},
                           {"role", std::string(nameOf(sweep.role)), true},
                           {"is_size", fmt::to_string(sweep.isSize)}});
        writeList(json, "values", sweep.values.size(),
                  [&](std::size_t value) { writeSweptValue(json, sweep.values[value]); });
        json.EndObject();
    });
    writeFields(json, {{"candidates", std::to_string(result.candidates)},
                       {"compiled", std::to_string(result.compiled)},
                       {"resumed", std::to_string(result.resumed)},
                       {"stopped", fmt::to_string(result.wasStopped)},
                       {"time_ms", fmt::to_string(result.milliseconds)}});
    writeList(json, "results", result.trials.size(), [&](std::size_t index) { writeTrial(json, result, index); });
    writeList(json, "problems", result.problems.size(), [&](std::size_t index) {
        const TunedProblem& problem = result.problems[index];
        json.StartObject();
        writeConfig(json, "sizes", problem.sizes);
        writeFields(json, {{"held_to", problem.comparedWith, true}});
        json.Key("best");
        writeTrial(json, result, problem.best);
        json.EndObject();
    });
    json.Key("best");
    writeTrial(json, result, result.best());
    json.EndObject();
    return text.GetString();
}

void requireExportable(const fs::path& file) {
    isCsv(file);
    const AtomicFile neverCommitted(file);
}

void exportResults(const TuneResult& result, const fs::path& file) {
    writeFileAtomically(file, asBytes(isCsv(file) ? tuneCsv(result) : tuneJson(result) + '\n'));
}

} // namespace kp
