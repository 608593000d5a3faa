#pragma once

#include "core/project/project.h"
#include "core/source/source_files.h"
#include "core/types/kernel.h"

namespace kp {

enum class RunVerdict { Unchecked, Right, Wrong, Failed };

constexpr auto enumNames(RunVerdict /*tag*/) {
    using enum RunVerdict;
    return EnumNames<RunVerdict, 4>{{{Unchecked, "unchecked"}, {Right, "right"}, {Wrong, "wrong"}, {Failed, "failed"}}};
}

struct RecordedTime {
    double medianUs = 0;
    double lowerQuartileUs = 0;
    double upperQuartileUs = 0;
};

struct RecordedPrediction {
    std::string gpu;
    std::string sizes; ///< "n=4096", where they are not those of the run.
    double timeUs = 0;
    bool isTrusted = true;
};

/// What a list of earlier runs shows of one.
struct RunRecord {
    std::int64_t id = 0;   ///< Rising, and never used again.
    std::int64_t time = 0; ///< Seconds since the epoch.
    fs::path sourcePath;
    std::string kernel;
    std::string device;
    std::string shape; ///< "(4096), (256), 0", as between angle brackets.
    std::string buildId;
    KernelResources resources;
    RunVerdict verdict = RunVerdict::Unchecked;
    std::string note; ///< The first finding, or what the checks said.
    std::optional<RecordedTime> timing;
    bool isLive = false; ///< An edit started it.
    bool isPinned = false;
    std::optional<RecordedPrediction> prediction; ///< Of a run on the simulator.
};

/// All that it takes to make the run again, but for its data files.
struct RunInputs {
    Project project;
    std::vector<UnsavedFile> files;    ///< The source, and then the user's headers. None for a binary.
    std::vector<fs::path> probedFiles; ///< As in a Build.
};

} // namespace kp
